<?xml version="1.0"?>
<configuration>
  <!-- Ports are private to the cluster's network namespace, so the defaults never clash. -->
  <property><name>fs.defaultFS</name><value>hdfs://localhost:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>@DIR@/data</value></property>
  <!-- Absent, so a random secret is used; the default is a file in the home folder. -->
  <property><name>hadoop.http.authentication.signature.secret.file</name><value>@DIR@/data/http-secret</value></property>

  <!-- On loopback a refused connection will not get better: fail fast. -->
  <property><name>ipc.client.connect.retry.interval</name><value>100</value></property>
</configuration>
