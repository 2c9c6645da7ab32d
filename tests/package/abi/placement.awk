# Reads the tables, then the preprocessed headers with their macros. Each name must first appear in its own header,
# and be a macro only where the vendor's is one: programs test macros with #ifdef, and search headers for names.
FILENAME ~ /\.tsv$/ {
    name = FILENAME ~ /(typedefs|structs).tsv$/ ? $2 : $3
    if (FNR > 1) wanted[name] = $1 ($2 == "macro" ? ", as a macro" : "")
    next
}

/^# [0-9]+ "/ {
    split($0, quoted, "\"")
    header = quoted[2]
    sub(/.*\/include\//, "", header)
    next
}

{
    count = split($0, words, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; i++)
        if (!(words[i] in found)) found[words[i]] = header (/^#define/ && i == 3 ? ", as a macro" : "")
}

END {
    for (name in wanted)
        if (found[name] != wanted[name]) {
            print name " belongs in " wanted[name] "; it is in " (found[name] ? found[name] : "no header")
            failed = 1
        }
    exit failed
}
