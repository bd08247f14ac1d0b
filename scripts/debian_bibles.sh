#!/usr/bin/env bash
# Write en.txt and es.txt into the working folder: real text for a first run, from two public-domain
# Bibles that Debian and Ubuntu ship. English gets the books from A to I of the World English Bible,
# and Spanish those from J to Z of the Reina-Valera of 1909, so the two share no book.
#
#   sudo apt-get install sword-text-web sword-text-sparv libsword-utils
#   scripts/debian_bibles.sh
#   mlm-clwe train en=en.txt es=es.txt --out runs/bible
#   mlm-clwe translate runs/bible --from en --to es king water mountain
set -euo pipefail -o noclobber

if ! command -v mod2imp >/dev/null; then
    echo "First run: sudo apt-get install sword-text-web sword-text-sparv libsword-utils" >&2
    exit 1
fi

verses() { # of module $1, from the books whose English names start with a letter in $2
    mod2imp "$1" | awk '/^\$\$\$/ { keep = /^...['"$2"'].*:[1-9]/; next } keep' |
        perl -pe 's/<(note|title)\b.*?<\/\1>|<[^>]*>/ /g; s/ +/ /g'
}
verses engWEB2015eb A-I >en.txt
verses spaRV1909eb J-Z >es.txt
wc -w en.txt es.txt
