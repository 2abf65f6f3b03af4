<?xml version="1.0"?>
<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>@DIR@/conf</value></property>
  <property><name>mapreduce.jobhistory.address</name><value>localhost:10020</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>

  <!-- The admin options survive a job's own java.opts. Class data sharing needs lib/* first on the class path. -->
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>@@DIR@/conf/jvm.args -cp @DIR@/lib/*:$CLASSPATH</value></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>@@DIR@/conf/jvm.args -cp @DIR@/lib/*:$CLASSPATH</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>@@DIR@/conf/jvm.args -cp @DIR@/lib/*:$CLASSPATH</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>768</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx512m</value></property>

  <!-- One retry: enough to survive a killed task, and a broken job still fails soon. -->
  <property><name>mapreduce.map.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.reduce.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
  <!-- Failed tasks must not get the only node banned. -->
  <property><name>yarn.app.mapreduce.am.job.node-blacklisting.enable</name><value>false</value></property>

  <!-- Latency. Reducers that start early only take cores from the mappers. -->
  <property><name>mapreduce.job.reduce.slowstart.completedmaps</name><value>1.0</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>32</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>100</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>100</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>yarn.app.mapreduce.client-am.ipc.max-retries</name><value>1</value></property>
</configuration>
