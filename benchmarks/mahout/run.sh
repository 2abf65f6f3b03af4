#!/usr/bin/env bash
# Apache Mahout 0.13's 20 Newsgroups recipe (TF-IDF, complementary naive Bayes)
# on the test cluster, which must be up. Inputs hold label TAB text lines.
#
#   run.sh TRAIN.tsv[.gz] TEST.tsv[.gz] [-Dhadoop.option=value ...]
#
# Prints {"accuracy": ..., "seconds": ...}. The time is that of seq2sparse, trainnb
# and testnb alone. seq2sparse cannot reuse a dictionary, so, as in Mahout's own
# example, it sees the test texts too; only the training labels reach trainnb.
set -euo pipefail

[[ $# -ge 2 && -r $1 && -r $2 ]] || { echo "usage: run.sh TRAIN.tsv[.gz] TEST.tsv[.gz] [-D...]" >&2; exit 2; }
train=$1 test=$2
# The test cluster shrinks the sort buffer; Mahout gets Hadoop's default back.
options=(-Dmapreduce.task.io.sort.mb=100 "${@:3}")

here=$(dirname "$(realpath "$0")")
cluster=$(realpath -m "${HADOOP_TEST_DIR:-$here/../../build/hadoop}")
hadoop=$cluster/bin/hadoop
build=$cluster/mahout
job=$build/job.jar
log=$build/run.log
work=mahout-$$

"$here/../../tests/cluster/hadoop/cluster.sh" status >/dev/null ||
    { echo "run.sh: start the cluster first: tests/cluster/hadoop/cluster.sh up" >&2; exit 1; }

# Mahout finds its job jar by class, so its own jar must carry the libraries.
if [[ ! $job -nt $here/pom.xml || ! $job -nt $here/Prepare.java ]]; then
    rm -rf "$build"
    mvn -B -q -f "$here/pom.xml" dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$build/job/lib" >&2
    javac -proc:none -cp "$cluster/lib/*:$build/job/lib/*" -d "$build/job" "$here/Prepare.java"
    mv "$build"/job/lib/mahout-mr-*.jar "$job.new"
    jar --update --no-compress --file "$job.new" -C "$build/job" .
    mv "$job.new" "$job"
fi

millis=0
mahout() {
    local start
    start=$(date +%s%3N)
    "$hadoop" jar "$job" "org.apache.mahout.$1" "${options[@]}" "${@:2}"
    millis=$((millis + $(date +%s%3N) - start))
}

exec 3>&1 4>&2 &>"$log"
trap '(($? == 0)) || echo "run.sh: failed, see $log" >&4; "$hadoop" fs -rm -R -f "$work"' EXIT

"$hadoop" jar "$job" Prepare load "$work/text" "$train" "$test"
mahout vectorizer.SparseVectorsFromSequenceFiles -i "$work/text" -o "$work/vectors" -lnorm -nv -wt tfidf
"$hadoop" jar "$job" Prepare split "$work/vectors/tfidf-vectors" "$work/train" "$work/test"
mahout classifier.naivebayes.training.TrainNaiveBayesJob -i "$work/train" -o "$work/model" \
    -li "$work/labels" --tempDir "$work/tmp" -ow -c
mahout classifier.naivebayes.test.TestNaiveBayesDriver -i "$work/test" -m "$work/model" \
    -l "$work/labels" -o "$work/predictions" -ow -c

# Out of all test lines: Mahout drops a document that has no known term.
correct=$(awk '/^Correctly Classified Instances/ { print $5; found = 1 } END { exit !found }' "$log")
total=$(gzip -cdf <"$test" | grep -ac '')
LC_ALL=C awk -v correct="$correct" -v total="$total" -v millis="$millis" \
    'BEGIN { printf "{\"accuracy\": %.4f, \"seconds\": %.1f}\n", correct / total, millis / 1000 }' >&3
