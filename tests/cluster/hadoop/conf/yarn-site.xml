<?xml version="1.0"?>
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>localhost</value></property>
  <property><name>yarn.nodemanager.aux-services</name><value>mapreduce_shuffle</value></property>
  <property><name>yarn.nodemanager.aux-services.mapreduce_shuffle.class</name><value>org.apache.hadoop.mapred.ShuffleHandler</value></property>
  <property><name>yarn.nodemanager.log-dirs</name><value>@DIR@/logs/userlogs</value></property>
  <property><name>yarn.application.classpath</name><value>@DIR@/conf</value></property>

  <property><name>yarn.nodemanager.resource.memory-mb</name><value>8192</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>8192</value></property>
  <property><name>yarn.scheduler.minimum-allocation-mb</name><value>256</value></property>

  <!-- Physical memory limits stay on, so that tests notice a task that outgrows its container. -->
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <!-- A developer's disk may well be over 90% full. -->
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>

  <!-- Latency. -->
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>yarn.client.application-client-protocol.poll-interval-ms</name><value>50</value></property>

  <!-- Clients give up soon on a cluster that went down; the NodeManager waits for it to start. -->
  <property><name>yarn.resourcemanager.connect.retry-interval.ms</name><value>200</value></property>
  <property><name>yarn.resourcemanager.connect.max-wait.ms</name><value>600</value></property>
  <property><name>yarn.nodemanager.resourcemanager.connect.max-wait.ms</name><value>120000</value></property>
</configuration>
