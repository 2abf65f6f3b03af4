#!/usr/bin/env bash
# Template of bin/hadoop, bin/yarn and bin/mapred: Hadoop's own client classes,
# run inside the cluster's network namespace. bin/inside runs any command there.
set -eu
dir=@DIR@

case "${0##*/} ${1-}" in
    "hadoop version") class=util.VersionInfo ;;
    "hadoop fs") class=fs.FsShell ;;
    "hadoop jar") class=util.RunJar ;;
    "hadoop job" | "mapred job") class=mapred.JobClient ;;
    "yarn application") class=yarn.client.cli.ApplicationCLI; set -- "$1" "$@" ;;
    "yarn node") class=yarn.client.cli.NodeCLI ;;
    "inside "*) class=; set -- inside "$@" ;;
    *)
        echo "usage: hadoop version|fs|jar|job, yarn application|node, mapred job" >&2
        exit 2
        ;;
esac
shift

pid=$(cat "$dir/pid" 2>/dev/null) || true
# A task that calls this is inside already, where the cluster is process 1.
! grep -qszxF "$dir" /proc/1/cmdline || pid=1
if ! grep -qszxF "$dir" "/proc/${pid:-0}/cmdline"; then
    echo "the test cluster in $dir is down: run cluster.sh up" >&2
    exit 1
fi
enter=(nsenter --target "$pid" --net --uts)
[[ /proc/$pid/ns/user -ef /proc/self/ns/user ]] || enter+=(--user --preserve-credentials)
[[ $pid != 1 ]] || enter=()

# Java decodes arguments and file names by the locale.
export LC_ALL=C.UTF-8
[[ -n $class ]] || exec "${enter[@]}" "$@"
exec "${enter[@]}" "@JAVA_HOME@/bin/java" "@$dir/conf/jvm.args" \
    -cp "$dir/lib/*:$dir/conf${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}" "org.apache.hadoop.$class" "$@"
