/* The bounds-checked C functions. */
#include "securec.h"

#include <string.h>
#include <wchar.h>

#include "test.h"

#define IS(text, expected) (strcmp(text, expected) == 0)

TEST(copies_fit_or_leave_empty_text) {
    char text[6] = "";
    EXPECT(strcpy_s(text, 6, "abcde") == EOK && IS(text, "abcde"));
    EXPECT(memmove_s(text + 1, 5, text, 3) == EOK && IS(text, "aabce"));
    EXPECT(strcpy_s(text, 6, "abcdef") == ERANGE_AND_RESET && IS(text, ""));
    EXPECT(strncpy_s(text, 6, "abcdefgh", 2) == EOK && IS(text, "ab"));
    EXPECT(strcat_s(text, 6, "cd") == EOK && strncat_s(text, 6, "efgh", 1) == EOK && IS(text, "abcde"));
    EXPECT(strcpy_s(text, 6, text + 1) == EOVERLAP_AND_RESET);
    EXPECT(strcpy_s(text, 6, "abc") == EOK && strcat_s(text, 6, "def") == ERANGE_AND_RESET && IS(text, ""));
    EXPECT(strcpy_s(text, 0, "") == ERANGE && strcpy_s(NULL, 6, "") == EINVAL && strcpy_s(text, 6, NULL) == EINVAL_AND_RESET);
    memset(text, 'x', 6);
    EXPECT_EQ(strcat_s(text, 6, ""), EINVAL_AND_RESET);
}

TEST(printing_is_cut_only_where_that_is_asked_for) {
    char text[4];
    EXPECT(sprintf_s(text, 4, "%d", 123) == 3 && IS(text, "123"));
    EXPECT(sprintf_s(text, 4, "%d", 1234) == -1 && IS(text, ""));
    EXPECT(snprintf_s(text, 4, 2, "%d", 1234) == -1 && IS(text, "12"));
    EXPECT(snprintf_s(text, 4, 4, "%d", 1234) == -1 && IS(text, ""));
    EXPECT(snprintf_truncated_s(text, 4, "%d", 1234) == 3 && IS(text, "123"));
}

TEST(tokens_skip_runs_of_delimiters) {
    char text[] = ",a,,bc,", *rest = NULL;
    EXPECT(IS(strtok_s(text, ",", &rest), "a") && IS(strtok_s(NULL, ",", &rest), "bc") && !strtok_s(NULL, ",", &rest));
}

TEST(scanning_takes_a_size_after_each_text) {
    char word[4], set[4], letter = 0;
    int number = 0;
    double real = 0;
    EXPECT_EQ(sscanf_s("n=12 skip abc 2.5% x]y,z", "n=%d %*s %s %lf%% %[]xy],%c", &number, word, sizeof word, &real, set, sizeof set, &letter, 1), 5);
    EXPECT(number == 12 && IS(word, "abc") && real == 2.5 && IS(set, "x]y") && letter == 'z');
    EXPECT(sscanf_s("7 abcd", "%d %s", &number, word, sizeof word) == 1 && IS(word, ""));
    EXPECT(sscanf_s("abcdef", "%3s", word, sizeof word) == 1 && IS(word, "abc"));
    EXPECT(sscanf_s("x", "%d", &number) == 0 && sscanf_s("", "%d", &number) == -1);
    FILE *file = tmpfile();
    EXPECT(file && fputs("5 de\nline\r\n", file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    EXPECT(fscanf_s(file, "%d %s ", &number, word, sizeof word) == 2 && number == 5 && IS(word, "de"));
    char line[8];
    stdin = file;
    EXPECT(IS(gets_s(line, sizeof line), "line") && !gets_s(line, sizeof line));
}

TEST(wide_text_counts_in_characters) {
    wchar_t text[4], copy[4];
    int number = 0;
    EXPECT(wcscpy_s(text, 4, L"ab") == EOK && wcscat_s(text, 4, L"c") == EOK && wmemcpy_s(copy, 4, text, 4) == EOK);
    EXPECT(wcscmp(copy, L"abc") == 0 && wcscat_s(text, 4, L"d") == ERANGE_AND_RESET);
    EXPECT(swprintf_s(text, 4, L"%d", 42) == 2 && swprintf_s(copy, 4, L"%d", 4242) == -1);
    EXPECT(swscanf_s(L"9 xy", L"%d %ls", &number, text, 4) == 2 && number == 9 && wcscmp(text, L"xy") == 0);
}
