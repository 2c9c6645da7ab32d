# Usage: awk -f calls.awk arguments.rules HEADER...
# Turns each prototype into a C function that calls it with hostile arguments, and lists those in `functions`.

function fail(message) {
    print "calls.awk: " message > "/dev/stderr"
    failed = 1
    exit 1
}

# The expression of the first rule that fits, or "".
function rule(name, parameter,    i) {
    for (i = 1; i <= rule_count; i++) {
        if (name ~ rule_function[i] && parameter ~ rule_parameter[i]) {
            rule_used[i]
            return rule_expression[i]
        }
    }
    return ""
}

function bare(type) {
    gsub(/(const|enum|struct|union) /, "", type)
    gsub(/ /, "", type)
    return type
}

function argument(function_name, type, name,    expression, target) {
    expression = rule(function_name, type " " name)
    gsub(/@/, "\"" name "\"", expression)
    target = substr(type, 1, length(type) - 1)
    if (expression != "") return expression
    if (type in handles) return "any_handle(\"" type "\")"
    if (type ~ /\*$/) return target in handles ? "any_slot(\"" target "\")" : "any_words()"
    if (type in callbacks) return "(" type ")any_callback()"
    if (type in structures) return "*(" type " *)words()"
    return "any_number()"
}

function define(prototype,    name, returned, count, parameters, i, parameter, type, names, call, verdict) {
    name = prototype
    sub(/\(.*/, "", name)
    returned = name
    sub(/.*[ *]/, "", name)
    returned = bare(substr(returned, 1, length(returned) - length(name)))
    sub(/^[^(]*\(/, "", prototype)
    sub(/(, \.\.\.)?\);$/, "", prototype)
    count = prototype == "void" ? 0 : split(prototype, parameters, / *, */)

    # One statement for each argument fixes the order of the draws, and lets a rule name an earlier one.
    print "static bool call_" name "(void) {"
    for (i = 1; i <= count; i++) {
        parameter = parameters[i]
        sub(/.*[ *]/, "", parameter)
        type = bare(substr(parameters[i], 1, length(parameters[i]) - length(parameter)))
        print "    " parameters[i] " = " argument(name, type, parameter) ";"
        names = names (i > 1 ? ", " : "") parameter
    }
    call = name "(" names ")"
    verdict = rule(name, "return " returned)
    if (verdict == "") verdict = returned in handles ? "keep(\"" returned "\", @)" : "((void)@, true)"
    sub(/@/, call, verdict)
    print "    return " verdict ";\n}"
    table = table "    {\"" name "\", call_" name ", " (unsimulated ? "false" : "true") "},\n"
}

BEGIN { print "#include \"hostile.h\"" }

FILENAME ~ /\.rules$/ {
    if (/^(#|$)/) next
    if (split($0, columns, /  +/) != 3) fail("this rule does not have three columns: " $0)
    rule_function[++rule_count] = "^(" columns[1] ")$"
    rule_parameter[rule_count] = "^(" columns[2] ")$"
    rule_expression[rule_count] = columns[3]
    next
}

FNR == 1 { print "#include \"" FILENAME "\"" }
/^typedef (void \*|tcim_object )[A-Za-z0-9_]+;/ { name = $3; gsub(/[*;]/, "", name); handles[name] }
/^typedef struct (acl|rt)[A-Za-z]+ [A-Za-z]+;/ && !/Params;/ { name = $4; sub(/;/, "*", name); handles[name] }
/^typedef [^{]*\(\*/ { name = $0; sub(/^[^(]*\(\*/, "", name); sub(/\).*/, "", name); callbacks[name] }
/^typedef (struct|union) .*\{/ || /^typedef struct .*Params;/ { name = $4 == "{" ? $3 : $4; sub(/;/, "", name); structures[name] }
/Not simulated/ { unsimulated = 1 }
/exports none of them/ { unexported = FILENAME }
{ sub(/^ACL_DEPRECATED_MESSAGE\("[^"]*"\) */, "") }

prototype != "" || (/^[A-Za-z][A-Za-z0-9_ ]*[ *][A-Za-z0-9_]+\(/ && !/^(typedef|static)/ && FILENAME != unexported) {
    prototype = prototype (prototype == "" ? "" : " ") $0
    if (prototype !~ /;$/) next
    define(prototype)
    prototype = unsimulated = ""
}

END {
    if (failed) exit 1
    for (i = 1; i <= rule_count; i++)
        if (!(i in rule_used)) fail("this rule fits nothing: " rule_function[i] "  " rule_parameter[i])
    print "const function functions[] = {\n" table "};"
    print "const size_t function_count = COUNT(functions);"
}
