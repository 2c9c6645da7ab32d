# Prints "HEADER NAME" for each external function that preprocessed headers under `root` declare.
/^# [0-9]+ "/ {
    split($0, quoted, "\"")
    header = index(quoted[2], root) == 1 ? substr(quoted[2], length(root) + 1) : ""
    next
}

header != "" && !/^#/ {
    statement = statement " " $0
    depth += gsub(/[{]/, "") - gsub(/[}]/, "")
    if (depth > 0 || statement !~ /[;}] *$/) next
    gsub(/__attribute__ *\(\([a-z_]+(\("[^"]*"\))?\)\)/, "", statement)
    if (statement !~ /^ *(typedef|static) |[{]/ && match(statement, /[A-Za-z0-9_]+\(/))
        print header, substr(statement, RSTART, RLENGTH - 1)
    statement = ""
}
