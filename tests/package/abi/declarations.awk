# Turns the tables into one source file for each header; see declarations.h.
function emit(text, deprecated,    file) {
    file = $1 ".c"
    gsub("/", "-", file)
    if (!started[file]++) printf "#include \"%s\"\n#include \"declarations.h\"\n", $1 > file
    print (deprecated ? "DEPRECATED(" text ")" : text) > file
}

FNR == 1 { next }

FILENAME ~ /typedefs.tsv$/ {
    if ($3 ~ /tag only/) emit("typedef " $4 " " $2 ";")
    else if ($4 !~ /no tag/) emit("TYPEDEF(" $2 ", " $4 ")")
    if ($3 ~ /^enum/) emit("KIND(" $2 ", is_enum)")
    if ($3 ~ /^union/) emit("KIND(" $2 ", is_union)")
    if ($3 ~ /^struct/) emit("KIND(" $2 ", is_class)")
}

FILENAME ~ /constants.tsv$/ {
    if ($2 == "macro") emit("MACRO(" $3 ", " $4 ", " $5 ")")
    else if ($2 == "static const") emit("VARIABLE(" $3 ", " $4 ", " $5 ")")
    else emit("ENUMERATOR(" $3 ", " $4 ", " $2 ", " $5 ")", $6 == "yes")
}

FILENAME ~ /structs.tsv$/ {
    # A union that is declared in place has no name to compare with. Its members have rows.
    type = $6 == "inline union" ? "__typeof__(((" $2 " *)0)->" $5 ")" : $6
    emit("FIELD(" $2 ", " $3 ", " $4 ", " $5 ", " type ", " $7 ", " $8 ")", $5 == "localMemorySize")
}

FILENAME ~ /functions.tsv$/ { emit("FUNCTION(" $3 ", " $4 ", " $5 ")", $6 == "yes") }
