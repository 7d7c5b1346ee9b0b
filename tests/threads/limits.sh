#!/bin/sh
# usage: limits.sh PROGRAM
set -eu
program=$1
top=$(mktemp -d)
trap 'rm -r "$top"' EXIT

# expect LIMITS MEMBERSHIP [FILE=TEXT]...
expect() {
    wanted=$1
    mounts=$(mktemp -d "$top/XXXXXX")
    printf '%b\n' "$2" >"$top/membership"
    shift 2
    for setting; do
        file=$mounts/${setting%%=*}
        mkdir -p "${file%/*}"
        echo "${setting#*=}" >"$file"
    done
    found=$("$program" "$top/membership" "$mounts")
    [ "$found" != "$wanted" ] || return 0
    echo "error: \"$found\", not \"$wanted\", with: $*" >&2
    exit 1
}

# Version 2: with no limits, in a container's namespace, and limited by an ancestor.
expect 'none none none' 0::/ 'cpu.max=max 100000' memory.max=max memory.current=5
expect '2 4096 3072' 0::/ 'cpu.max=200000 100000' memory.max=4096 memory.current=1024
expect '1 none none' 0::/ 'cpu.max=10000 100000'
expect '3 8589934592 0' '0::/a job/step:1' 'a job/cpu.max=250000 100000' \
    'a job/step:1/cpu.max=800000 100000' 'a job/step:1/memory.max=8589934592' \
    'a job/step:1/memory.current=8589934593'

# Version 1: with no limits, on the host, and in a container that sees only its own group.
groups='5:cpuset:/other\n4:memory:/docker/1\n3:cpuacct,cpu:/docker/1\n1:name=systemd:/\n0::/'
expect 'none none none' "$groups" cpu/cpu.cfs_quota_us=-1 cpu/cpu.cfs_period_us=100000 \
    memory/memory.limit_in_bytes=9223372036854771712 memory/memory.usage_in_bytes=5
expect '4 900 800' "$groups" cpu/docker/1/cpu.cfs_quota_us=200000 \
    cpu/docker/1/cpu.cfs_period_us=50000 cpu/other/cpu.cfs_quota_us=1 \
    cpu/other/cpu.cfs_period_us=1 memory/docker/memory.limit_in_bytes=900 \
    memory/docker/memory.usage_in_bytes=100
expect '2 900 none' "$groups" cpu/cpu.cfs_quota_us=150000 cpu/cpu.cfs_period_us=100000 \
    memory/memory.limit_in_bytes=900

expect 'none none none' 'not a group\n0:\n0::/' 'cpu.max=5 0' memory.max=
