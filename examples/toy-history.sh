#!/bin/sh
# Makes a git repository to try --commits and bisect on. Of its 32 commits, "change 20" makes the
# program 10% slower, and "change 16" does not build. The program only prints a time, with noise.
set -eu
mkdir "${1:?give a new folder}"
cd "$1"
git init --quiet --initial-branch=main

cat > suite.yaml <<'END'
name: toy
setup: sh build.sh
benchmarks:
  - name: infer
    command: sh program
    metrics:
      latency: {match: 'took (\d+) us', unit: us, better: lower}
END
printf 'program\n' > .gitignore
printf 'sh -n source.sh && cp source.sh program\n' > build.sh

time=1000
for n in $(seq 32); do
	[ "$n" != 20 ] || time=1100
	echo "echo took \$(($time + \$(od -An -N1 -tu1 /dev/urandom) / 8)) us # version $n" > source.sh
	[ "$n" != 16 ] || echo 'fi' >> source.sh
	git add --all
	git -c user.name=Example -c user.email=example@example.com -c commit.gpgsign=false commit --quiet --message "change $n"
done
