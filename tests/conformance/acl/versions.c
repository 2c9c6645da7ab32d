/* Versions of the API and of installed packages. */
#include <stdio.h>
#include <sys/stat.h>

#include "acl_fixture.h"

/* Makes an SDK root, under the test's directory, whose one package has this version.info. */
static void install(const char *root, const char *package, const char *text) {
    char path[256];
    size_t length = 0;
    const char *parts[] = {root, "share", "info", package};
    for (size_t i = 0; i < 4; i++) {
        length += sprintf(path + length, "%s/", parts[i]);
        mkdir(path, 0777);
    }
    FILE *file = fopen(strcat(path, "version.info"), "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
    setenv("ASCEND_HOME_PATH", realpath(root, path), 1);
}

TEST(the_api_version_is_the_headers) {
    int32_t major, minor, patch;
    EXPECT_OK(aclrtGetVersion(&major, &minor, &patch));
    EXPECT(major == ACL_MAJOR_VERSION && minor == ACL_MINOR_VERSION && patch == ACL_PATCH_VERSION);
    EXPECT_ERROR(aclrtGetVersion(&major, NULL, &patch), INVALID_PARAM);
}

TEST(the_installed_runtime_has_a_version) {
    int32_t number = 0;
    EXPECT_OK(aclsysGetVersionNum("runtime", &number));
    EXPECT(number >= 90000000);
}

TEST(a_packages_version_comes_from_its_file) {
    char version[ACL_PKG_VERSION_MAX_SIZE];
    install("named-root", "ops-math", "version_dir=cann\nVersion=8.5.2\ntimestamp=1\n");
    EXPECT_OK(aclsysGetVersionStr("ops-math", version));
    EXPECT_OK(strcmp(version, "8.5.2"));
    EXPECT_OK(aclsysGetVersionStr("ops_math", version));
    EXPECT_ERROR(aclsysGetVersionStr("absent", version), INVALID_FILE);
    install("named-root", "keyless", "timestamp=1\n");
    EXPECT_ERROR(aclsysGetVersionStr("keyless", version), INVALID_FILE);
    unsetenv("ASCEND_HOME_PATH");
    EXPECT_ERROR(aclsysGetVersionStr("ops-math", version), INVALID_FILE);
}

TEST(version_numbers_rank_previews_below_the_release) {
    static const struct {
        const char *text;
        int32_t number;
    } rows[] = {{"Version=9.1.0\n", 90100000},        {"Version=8.5.2\n", 80502000},
                {"Version=9.1.0-alpha.1\n", 90099701}, {"Version=9.1.0-beta.2\n", 90099802},
                {"Version=9.1.0-rc.3\n", 90099903}};
    int32_t number;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        install("numbered-root", "runtime", rows[i].text);
        EXPECT_OK(aclsysGetVersionNum("runtime", &number));
        EXPECT_EQ(number, rows[i].number);
    }
    install("numbered-root", "runtime", "Version=nightly\n");
    EXPECT_ERROR(aclsysGetVersionNum("runtime", &number), INTERNAL_ERROR);
}

TEST(the_older_call_splits_at_dots_and_pads) {
    aclCANNPackageVersion parts;
    install("split-root", "runtime", "Version=8.3.RC1\n");
    EXPECT_OK(aclsysGetCANNVersion(ACL_PKG_NAME_RUNTIME, &parts));
    EXPECT_OK(strcmp(parts.version, "8.3.RC1"));
    EXPECT(!strcmp(parts.majorVersion, "8") && !strcmp(parts.minorVersion, "3"));
    EXPECT(!strcmp(parts.releaseVersion, "RC1") && !strcmp(parts.patchVersion, "0"));
}
