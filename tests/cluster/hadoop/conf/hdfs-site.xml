<?xml version="1.0"?>
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.permissions.enabled</name><value>false</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>

  <!-- Lets a test get several map tasks from a small file, with -D dfs.blocksize. -->
  <property><name>dfs.namenode.fs-limits.min-block-size</name><value>0</value></property>

  <!-- Closing a file otherwise sleeps 400 ms whenever it outruns the DataNode's report. -->
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>5</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>

  <!-- The data is thrown away, so it need not survive a crash. -->
  <property><name>dfs.namenode.edits.noeditlogchannelflush</name><value>true</value></property>
</configuration>
