#include "collector/access.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "dataset/reader.h"
#include "dataset/text.h"

static bool take_token(char **token, const char *text, size_t length, const char *origin,
                       GError **error)
{
    reader_trim(&text, &length);
    bool sound = length > 0 && length <= 1024;
    for (size_t i = 0; sound && i < length; i++)
        sound = g_ascii_isgraph(text[i]);
    if (!sound)
        return dataset_fail(error, DATASET_INVALID,
                            "%s: a token is 1 to 1024 ASCII characters, without spaces", origin);
    *token = g_strndup(text, length);
    return true;
}

bool token_load(char **token, const char *file, const char *variable, GError **error)
{
    if (!file) {
        const char *text = g_getenv(variable);
        return !text || !*text || take_token(token, text, strlen(text), variable, error);
    }
    g_autofree char *text = NULL;
    size_t length;
    return g_file_get_contents(file, &text, &length, error) &&
           take_token(token, text, length, file, error);
}

static bool make_token(const char *file, GError **error)
{
    unsigned char secret[32];
    if (getentropy(secret, sizeof secret) != 0)
        return dataset_fail(error, DATASET_UNAVAILABLE, "no random token: %s", g_strerror(errno));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < sizeof secret; i++)
        g_string_append_printf(text, "%02x", secret[i]);
    g_string_append_c(text, '\n');
    return g_file_set_contents_full(file, text->str, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}

bool token_load_kept(char **token, const char *folder, GError **error)
{
    g_autofree char *file = g_build_filename(folder, "token", NULL);
    if ((!g_file_test(file, G_FILE_TEST_EXISTS) && !make_token(file, error)) ||
        !token_load(token, file, NULL, error))
        return false;
    log_error("offbench-collector", "the token is in %s", file);
    return true;
}

/* Takes a time that depends on `given` alone. */
static bool matches(const char *secret, const char *given)
{
    if (!secret)
        return false;
    size_t length = strlen(secret), given_length = strlen(given);
    volatile size_t difference = length ^ given_length;
    for (size_t i = 0; i < given_length; i++)
        difference |= (unsigned char)(given[i] ^ secret[i % length]);
    return !difference;
}

Access access_granted(const Tokens *tokens, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!authorization || g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return ACCESS_NONE;
    const char *given = authorization + strlen(scheme);
    given += strspn(given, " ");
    if (matches(tokens->write, given))
        return ACCESS_WRITE;
    return matches(tokens->read, given) ? ACCESS_READ : ACCESS_NONE;
}
