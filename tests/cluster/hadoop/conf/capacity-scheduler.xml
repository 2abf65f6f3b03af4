<?xml version="1.0"?>
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,nightly</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.nightly.capacity</name><value>50</value></property>

  <!-- One user in either queue may fill the whole node. -->
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.nightly.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>

  <!-- With one node there is no better place to wait for. -->
  <property><name>yarn.scheduler.capacity.node-locality-delay</name><value>0</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>16</value></property>
</configuration>
