#!/usr/bin/env bash
# Each link in the manual leads to a file, and to a heading if it names one.
# Runs from the top of the source tree.
set -euo pipefail

anchors() {
    sed -nE 's/^#+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

status=0
for page in README.md CHANGELOG.md docs/*.md; do
    while IFS='#' read -r path anchor; do
        file=$(dirname "$page")/${path:-${page##*/}}
        if [[ ! -e $file ]] || { [[ $anchor ]] && ! grep -qxF "$anchor" <(anchors "$file"); }; then
            echo "$page: error: there is no $path${anchor:+#$anchor}"
            status=1
        fi
    done < <(grep -oE '\]\([^):]+\)' "$page" | tr -d ']()')
done
exit $status
