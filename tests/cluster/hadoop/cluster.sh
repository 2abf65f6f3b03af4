#!/usr/bin/env bash
# A real single-node Hadoop (HDFS, YARN, job history, streaming) for the tests.
#
#   cluster.sh up       start with an empty HDFS, unless it is running already
#   cluster.sh down     stop; logs stay until the next start
#   cluster.sh status   exit 0 if it is running
#
# State lives in build/hadoop, or $HADOOP_TEST_DIR. Use the cluster through
# bin/{hadoop,yarn,mapred} and mrjob.conf there; $PYTHON becomes python_bin.
#
# It has its own network namespace, with loopback alone, because the shuffle
# service and application masters listen on every interface they can see. It has
# its own PID namespace, so that containers cannot outlive it.
#
# Needs Linux, Java 17, Maven, util-linux, iproute2, hostname, and root or user namespaces.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
dir=$(realpath -m "${HADOOP_TEST_DIR:-$here/../../../build/hadoop}")
hadoop=$dir/bin/hadoop
PATH=$PATH:/usr/sbin:/sbin

die() { echo "cluster.sh: $*" >&2; exit 1; }

# Process ids get reused, so the command line must name this cluster too.
running() {
    pid=$(cat "$dir/pid" 2>/dev/null) && grep -qszxF "$dir" "/proc/$pid/cmdline"
}

lock() {
    exec 9>"$dir/cluster.lock"
    flock 9
}

resolve_jars() {
    cmp -s "$here/pom.xml" "$dir/lib/pom.xml" && return
    echo "resolving Hadoop's jars"
    rm -rf "${dir:?}"/{lib,cds}
    mvn -B -q -f "$here/pom.xml" dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$dir/lib"
    cp "$here/pom.xml" "$dir/lib/"
}

configure() {
    local file fill=(sed -e "s|@DIR@|$dir|g" -e "s|@JAVA_HOME@|$JAVA_HOME|g")
    rm -rf "${dir:?}"/{bin,conf,data,logs}
    # The HDFS daemons insist on web folders that their jar leaves out.
    mkdir -p "$dir"/{bin,cds,data/tmp,logs/userlogs,conf/webapps/{hdfs,datanode,static}}
    for file in "$here"/conf/*; do
        "${fill[@]}" "$file" >"$dir/conf/${file##*/}"
    done
    for file in "$dir"/bin/{hadoop,yarn,mapred,inside}; do
        "${fill[@]}" "$here/client.sh" >"$file"
        chmod +x "$file"
    done
    # An archive fits one JVM build only.
    archive=$dir/cds/$("$JAVA_HOME/bin/java" -Xinternalversion | cksum | cut -d' ' -f1).jsa
    if [[ -f $archive ]]; then
        echo "-XX:SharedArchiveFile=$archive"
    else
        echo "-XX:DumpLoadedClassList=$dir/logs/%p.classes"
    fi >>"$dir/conf/jvm.args"
}

write_mrjob_conf() {
    local python=
    if [[ -n ${PYTHON-} ]]; then
        python=$(command -v "$PYTHON") || die "PYTHON=$PYTHON was not found"
        # Following the link would leave a virtual environment.
        python="python_bin: [\"$(realpath --no-symlinks "$python")\"]"
    fi
    cat >"$dir/mrjob.conf" <<EOF
runners:
  hadoop:
    hadoop_bin: $hadoop
    hadoop_streaming_jar: $(echo "$dir"/lib/hadoop-streaming-*.jar)
    hadoop_log_dirs: [$dir/logs]
    $python
EOF
}

# Process 1 of the namespaces. When it exits, the kernel ends all the others.
init() {
    local class java=("$JAVA_HOME/bin/java" "@$dir/conf/jvm.args" -Xmx1g
        -Djava.io.tmpdir="$dir/data/tmp" -cp "$dir/lib/*:$dir/conf")
    # Still the outer /proc, so this is the id that the outside sees.
    read -r pid _ </proc/self/stat
    echo "$pid" >"$dir/pid"
    mount -t proc proc /proc
    ip link set lo up
    # The machine's own name may resolve to an address that is not in here.
    hostname localhost

    "${java[@]}" org.apache.hadoop.hdfs.server.namenode.NameNode -format &>"$dir/logs/format.log"
    for class in hdfs.server.{namenode.NameNode,datanode.DataNode} \
        yarn.server.{resourcemanager.ResourceManager,nodemanager.NodeManager} \
        mapreduce.v2.hs.JobHistoryServer; do
        # The history server sleeps 10 s if it finds HDFS missing.
        [[ $class != *History* ]] || until grep -qs "RPC up" "$dir/logs/NameNode.log"; do sleep 0.2; done
        "${java[@]}" "org.apache.hadoop.$class" &>"$dir/logs/${class##*.}.log" &
    done
    # Half a cluster makes jobs hang; none makes them fail.
    wait -n
}

start() {
    local user=() launcher ready
    ((EUID == 0)) || user=(--map-current-user --keep-caps)
    rm -f "$dir/pid"
    env -i -C "$dir" PATH="$PATH" LANG=C.UTF-8 JAVA_HOME="$JAVA_HOME" HADOOP_TEST_DIR="$dir" \
        setsid unshare "${user[@]}" --net --uts --mount --pid --fork "$here/cluster.sh" init "$dir" \
        </dev/null &>"$dir/logs/init.log" 9>&- &
    launcher=$!
    # Reading logs is far cheaper than polling with a JVM.
    SECONDS=0
    for ready in "NameNode:processReport.*from storage" "ResourceManager:Added node" \
        "JobHistoryServer:Instantiated HistoryClientService"; do
        until grep -qs "${ready#*:}" "$dir/logs/${ready%%:*}.log"; do
            if ! kill -0 "$launcher" 2>/dev/null || ((SECONDS > 180)); then
                tail -n 5 "$dir"/logs/*.log >&2
                die "Hadoop did not start: see $dir/logs"
            fi
            sleep 0.2
        done
    done
}

# Archive the classes that one job loads; later JVMs map them instead of reading jars.
share_classes() {
    echo "running a first job to build the class data archive"
    {
        "$hadoop" fs -put "$here/pom.xml" /warm-up
        "$hadoop" jar "$dir"/lib/hadoop-streaming-*.jar -files "$here/pom.xml" \
            -input /warm-up -output /warm-up.out -mapper cat -combiner cat -reducer cat
        "$hadoop" fs -rm -R /warm-up /warm-up.out
        # The daemons are still writing their lists, so a last line may be cut short.
        sed -s -e '$d' -e 's/ id: .*//' "$dir"/logs/*.classes | awk '!seen[$0]++' >"$dir/cds/classes"
        sed -i "s|^-XX:DumpLoadedClassList.*|-XX:SharedArchiveFile=$archive|" "$dir/conf/jvm.args"
        "$JAVA_HOME/bin/java" -Xshare:dump -XX:SharedClassListFile="$dir/cds/classes" \
            -XX:SharedArchiveFile="$archive.new" -cp "$dir/lib/*"
        mv "$archive.new" "$archive"
    } &>"$dir/logs/warm-up.log"
}

stop() {
    running || return 0
    kill -KILL "$pid"
    # Process 1 becomes a zombie, or goes, only after the rest of its namespace has.
    while grep -qs '^State:.[^Z]' "/proc/$pid/status"; do sleep 0.05; done
    rm -f "$dir/pid"
}

up() {
    # YARN pastes paths into shell commands unquoted.
    [[ $dir =~ ^[A-Za-z0-9_./+-]+$ ]] || die "Hadoop cannot run in '$dir': set HADOOP_TEST_DIR to a plainer path"
    mkdir -p "$dir"
    # Folders in here get deleted, so it must be ours.
    [[ -e $dir/cluster.lock || -z $(ls -A "$dir") ]] || die "$dir holds other files"
    lock
    echo '*' >"$dir/.gitignore"
    if ! running; then
        [[ -n ${JAVA_HOME-} ]] || JAVA_HOME=$(dirname "$(dirname "$(realpath "$(command -v java)")")")
        resolve_jars
        configure
        trap 'stop; echo "cluster.sh: start failed; logs are in $dir/logs" >&2' EXIT
        start
        "$hadoop" fs -mkdir -p "/user/$(id -un)"
        [[ -f $archive ]] || share_classes
        trap - EXIT
    fi
    write_mrjob_conf
    echo "up: $dir/mrjob.conf"
}

case ${1-} in
    up) up ;;
    down) if running; then lock; stop; fi; echo down ;;
    status) if running; then echo "up: $dir/mrjob.conf"; else echo down; exit 1; fi ;;
    init) [[ $$ == 1 ]] || die "init is internal"; init ;;
    *) die "usage: cluster.sh up|down|status" ;;
esac
