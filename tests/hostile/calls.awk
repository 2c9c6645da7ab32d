# Turns each prototype of a generated header into CALL(function, argument...), with a generator of hostile.c for each argument.

function argument(declaration,    type, name) {
    name = declaration
    sub(/.*[ *]/, "", name)
    type = substr(declaration, 1, length(declaration) - length(name))
    gsub(/(const|enum|struct|union) /, "", type)
    gsub(/ /, "", type)

    if (type == "char*") return "text()"
    if (type == "void*" && name ~ /^(data|param|hostArgs|value|shareableHandle|userHostMem)$/) return "numbers()"
    if (type == "void*" && name == "func") return "handle(\"aclrtFuncHandle\")"
    if (type == "void*") return "handle(\"void\")"
    # The runtime would follow the pointers in these, or hand out some that the program must not keep.
    if (type ~ /(Config|Cfg|Options|launch)\*$/ || (type == "void**" && name ~ /^(args|data|bufferAddr|devArgsPtr)$/)) return "zeros()"
    if (type == "void**") return "slot(\"void\")"
    if (type ~ /^(aclDataBuffer|aclrtExceptionInfo)\*$/ || type in handles) return "handle(\"" type "\")"
    if (substr(type, 1, length(type) - 1) in handles) return "slot(\"" substr(type, 1, length(type) - 1) "\")"
    if (type ~ /\*$/) return "numbers()"
    if (type in callbacks) return "(" type ")callback()"
    if (type in structures) return "*(" type " *)filled()"
    # An array cannot be longer than the caller says.
    if (type == "uint32_t" && name == "size") return "(uint32_t)(number() % 9)"
    return "(" type ")number()"
}

/^typedef void \*[A-Za-z]+;/ { name = $3; gsub(/[*;]/, "", name); handles[name] }
/^typedef [^{]*\(\*/ { name = $0; sub(/^[^(]*\(\*/, "", name); sub(/\).*/, "", name); callbacks[name] }
/^typedef struct .*\{/ { structures[$3] }
/^typedef struct [A-Za-z]+ [A-Za-z]+;/ { name = $4; sub(/;/, "", name); structures[name] }
/The vendor declares these/ { unexported = FILENAME }

prototype != "" || (/^[a-z].*[ *](acl|npushim_)[A-Za-z0-9_]*\(/ && !/^(typedef|static)/ && FILENAME != unexported) {
    prototype = prototype " " $0
    if (prototype !~ /;$/) next
    function_name = prototype
    sub(/\(.*/, "", function_name)
    returned = function_name
    sub(/.*[ *]/, "", function_name)
    sub(/^[^(]*\(/, "", prototype)
    sub(/\);$/, "", prototype)
    count = prototype == "void" ? 0 : split(prototype, parameters, / *, */)
    prototype = ""
    # One takes a format, and the other waits for ever when asked to.
    if (function_name ~ /^(aclAppLog|aclrtProcessReport)$/) next

    arguments = ""
    for (i = 1; i <= count; i++) arguments = arguments (i > 1 ? ", " : "") argument(parameters[i])
    split(returned, words, " ")
    kind = words[1] (returned ~ /\*/ ? "*" : "")
    call = function_name "(" arguments ")"
    if (kind == "aclDataBuffer*" || kind in handles) call = "keep(\"" kind "\", " call ")"
    else if (kind != "aclError") call = "((void)" call ", 0)"
    print "CALL(" function_name ", " call ")"
}
