/* The functions of securec.h that exist for both kinds of text. It includes this once for each, as NPUSHIM_CHAR. */
#ifdef NPUSHIM_CHAR
#define NPUSHIM_OWN(name) NPUSHIM_PICK(npushim_##name, npushim_wide_##name)

static inline size_t NPUSHIM_OWN(length)(const NPUSHIM_CHAR *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length] != 0) length++;
    return length;
}

static inline errno_t NPUSHIM_OWN(check)(NPUSHIM_CHAR *dst, size_t dstMax) {
    if (dstMax == 0 || dstMax > SECUREC_STRING_MAX_LEN / sizeof *dst) return ERANGE;
    return dst == NULL ? EINVAL : EOK;
}

/* Puts at most `count` characters of `src`, and a terminator, at `dst + start`. */
static inline errno_t NPUSHIM_OWN(put)(NPUSHIM_CHAR *dst, size_t dstMax, size_t start, const NPUSHIM_CHAR *src, size_t count) {
    const size_t room = dstMax - start, length = src == NULL ? 0 : NPUSHIM_OWN(length)(src, count < room ? count : room);
    const uintptr_t to = (uintptr_t)dst, from = (uintptr_t)src;
    errno_t error = EOK;
    if (src == NULL || room == 0) error = EINVAL_AND_RESET;
    else if (length == room) error = ERANGE_AND_RESET;
    else if (dst + start != src && from < to + (start + length + 1) * sizeof *dst && to < from + (length + 1) * sizeof *dst)
        error = EOVERLAP_AND_RESET;
    if (error == EOK) memmove(dst + start, src, length * sizeof *dst);
    dst[error == EOK ? start + length : 0] = 0;
    return error;
}

/* A `count` of (size_t)-1 takes as much as fits. */
NPUSHIM_SECUREC_API errno_t NPUSHIM_PICK(strncpy_s, wcsncpy_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *src, size_t count) {
    const errno_t unusable = NPUSHIM_OWN(check)(dst, dstMax);
    return unusable != EOK ? unusable : NPUSHIM_OWN(put)(dst, dstMax, 0, src, count == (size_t)-1 ? dstMax - 1 : count);
}

NPUSHIM_SECUREC_API errno_t NPUSHIM_PICK(strcpy_s, wcscpy_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *src) {
    return NPUSHIM_PICK(strncpy_s, wcsncpy_s)(dst, dstMax, src, dstMax);
}

NPUSHIM_SECUREC_API errno_t NPUSHIM_PICK(strncat_s, wcsncat_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *src, size_t count) {
    const errno_t unusable = NPUSHIM_OWN(check)(dst, dstMax);
    const size_t start = unusable != EOK ? 0 : NPUSHIM_OWN(length)(dst, dstMax);
    return unusable != EOK ? unusable : NPUSHIM_OWN(put)(dst, dstMax, start, src, count == (size_t)-1 ? dstMax - start - 1 : count);
}

NPUSHIM_SECUREC_API errno_t NPUSHIM_PICK(strcat_s, wcscat_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *src) {
    return NPUSHIM_PICK(strncat_s, wcsncat_s)(dst, dstMax, src, dstMax);
}

NPUSHIM_SECUREC_API NPUSHIM_CHAR *NPUSHIM_PICK(strtok_s, wcstok_s)(NPUSHIM_CHAR *text, const NPUSHIM_CHAR *delimiters, NPUSHIM_CHAR **rest) {
    NPUSHIM_CHAR *end;
    if (delimiters == NULL || rest == NULL || (text == NULL && (text = *rest) == NULL)) return NULL;
    text += NPUSHIM_PICK(strspn, wcsspn)(text, delimiters);
    end = text + NPUSHIM_PICK(strcspn, wcscspn)(text, delimiters);
    *rest = *end == 0 ? end : end + 1;
    *end = 0;
    return end == text ? NULL : text;
}

/* Gives the number of characters, or -1 if they do not fit. */
NPUSHIM_SECUREC_API int NPUSHIM_PICK(vsprintf_s, vswprintf_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *format, va_list arguments) {
    int length;
    if (NPUSHIM_OWN(check)(dst, dstMax) != EOK) return -1;
    length = format == NULL ? -1 : NPUSHIM_PICK(vsnprintf, vswprintf)(dst, dstMax, format, arguments);
    if (length >= 0 && (size_t)length < dstMax) return length;
    dst[0] = 0;
    return -1;
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(sprintf_s, swprintf_s)(NPUSHIM_CHAR *dst, size_t dstMax, const NPUSHIM_CHAR *format, ...) {
    NPUSHIM_VARIADIC(format, NPUSHIM_PICK(vsprintf_s, vswprintf_s)(dst, dstMax, format, arguments));
}

/* Scans one directive, which ends in %n, from the file or else the text. `target` is null if it assigns nothing.
 * Gives 1, 0 or EOF. */
static inline int NPUSHIM_OWN(scan_one)(FILE *file, const NPUSHIM_CHAR **text, const NPUSHIM_CHAR *directive, void *target) {
    int used = -1;
    void *first = target != NULL ? target : &used;
    const int got = file != NULL ? NPUSHIM_PICK(fscanf, fwscanf)(file, directive, first, &used)
                                 : NPUSHIM_PICK(sscanf, swscanf)(*text, directive, first, &used);
    if (used < 0) return got == EOF ? EOF : 0;
    if (file == NULL) *text += used;
    return 1;
}

/* As scanf, where the size of each %s, %c and %[ follows its pointer. The C library reads such a field into memory of
 * its own, and it is copied if it fits. */
static inline int NPUSHIM_OWN(scan)(FILE *file, const NPUSHIM_CHAR *text, const NPUSHIM_CHAR *format, va_list arguments) {
    int assigned = 0;
    if (format == NULL || (file == NULL && text == NULL)) return -1;
    while (*format != 0) {
        NPUSHIM_CHAR directive[320];
        size_t length = 0, width = 0, unit = 1, room = 0, size;
        const NPUSHIM_CHAR *end = format + 1, *modifiers = end;
        const int is_field = *format == '%' && *end != '%', is_kept = is_field && *end != '*';
        int is_text = 0, is_characters = 0, outcome;
        void *target = NULL, *field = NULL;
        if (*format == '%') {
            for (end += is_field && !is_kept; *end >= '0' && *end <= '9'; end++) width = 10 * width + (size_t)(*end - '0');
            for (modifiers = end; *end == 'l' || *end == 'h' || *end == 'L' || *end == 'z' || *end == 'j' || *end == 't'; end++) {}
            if (*modifiers == 'l') unit = sizeof(wchar_t);
            is_characters = *end == 'c';
            is_text = is_kept && (is_characters || *end == 's' || *end == '[');
            if (*end == '[') {
                end += end[1] == '^' ? 2 : 1;
                for (end += *end == ']'; *end != 0 && *end != ']'; end++) {}
            }
            if (*end == 0 || *end++ == 'n' || end - format > 300) return assigned > 0 ? assigned : -1;
        }
        for (; format < end; format++) {
            if (is_text && format == modifiers) directive[length++] = 'm';
            directive[length++] = *format;
        }
        directive[length++] = '%', directive[length++] = 'n', directive[length] = 0;
        if (is_kept && (target = va_arg(arguments, void *)) == NULL) return assigned > 0 ? assigned : -1;
        /* Callers pass an int as often as a size_t. */
        if (is_text) room = (va_arg(arguments, size_t) & 0xFFFFFFFFu) * unit;
        outcome = NPUSHIM_OWN(scan_one)(file, &text, directive, is_text ? &field : target);
        if (outcome == 1 && is_text) {
            if (is_characters) size = width > 0 ? width : 1;
            else size = 1 + (unit == 1 ? strlen((const char *)field) : wcslen((const wchar_t *)field));
            if (size * unit <= room) memcpy(target, field, size * unit);
            else memset(target, 0, room < unit ? room : unit), outcome = EOF;
        }
        free(field);
        if (outcome != 1) return assigned > 0 || outcome == 0 ? assigned : -1;
        assigned += is_kept;
    }
    return assigned;
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(vsscanf_s, vswscanf_s)(const NPUSHIM_CHAR *text, const NPUSHIM_CHAR *format, va_list arguments) {
    return NPUSHIM_OWN(scan)(NULL, text, format, arguments);
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(vfscanf_s, vfwscanf_s)(FILE *file, const NPUSHIM_CHAR *format, va_list arguments) {
    return NPUSHIM_OWN(scan)(file, NULL, format, arguments);
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(vscanf_s, vwscanf_s)(const NPUSHIM_CHAR *format, va_list arguments) {
    return NPUSHIM_OWN(scan)(stdin, NULL, format, arguments);
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(sscanf_s, swscanf_s)(const NPUSHIM_CHAR *text, const NPUSHIM_CHAR *format, ...) {
    NPUSHIM_VARIADIC(format, NPUSHIM_OWN(scan)(NULL, text, format, arguments));
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(fscanf_s, fwscanf_s)(FILE *file, const NPUSHIM_CHAR *format, ...) {
    NPUSHIM_VARIADIC(format, NPUSHIM_OWN(scan)(file, NULL, format, arguments));
}

NPUSHIM_SECUREC_API int NPUSHIM_PICK(scanf_s, wscanf_s)(const NPUSHIM_CHAR *format, ...) {
    NPUSHIM_VARIADIC(format, NPUSHIM_OWN(scan)(stdin, NULL, format, arguments));
}

#undef NPUSHIM_OWN
#undef NPUSHIM_PICK
#undef NPUSHIM_CHAR
#endif
