#include "web/page.h"

/* NUL-terminated strings. mk/web.mk generates the two scripts. */
static const char web_body[] = {
#embed "body.html" suffix(, )
    0};
static const char web_style[] = {
#embed "style.css" suffix(, )
    0};
static const char web_library[] = {
#embed "web-library.js" suffix(, )
    0};
static const char web_script[] = {
#embed "web-script.js" suffix(, )
    0};

bool web_has_charts(void)
{
    return *web_library;
}

static char *compute_hash(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* Only the page's own scripts and style apply, and no string can become markup or code. */
static char *make_policy(const char *connections, const char *more)
{
    g_autofree char *library = compute_hash(web_library);
    g_autofree char *script = compute_hash(web_script);
    g_autofree char *style = compute_hash(web_style);
    return g_strdup_printf("default-src 'none'; script-src 'sha256-%s' 'sha256-%s'; "
                           "style-src 'sha256-%s'; img-src data:; connect-src '%s'; "
                           "base-uri 'none'; form-action 'none'; "
                           "require-trusted-types-for 'script'%s",
                           library, script, style, connections, more);
}

const char *web_policy(void)
{
    static char *policy;
    if (g_once_init_enter(&policy))
        g_once_init_leave(&policy, make_policy("self", "; frame-ancestors 'none'"));
    return policy;
}

/* JSON has "<" only within strings, where its escape means the same and cannot end the element. */
static int append_inert(const char *piece, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++) {
        if (piece[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c((GString *)out, piece[i]);
    }
    return 0;
}

void web_append_page_start(GString *out, bool has_snapshot)
{
    g_string_append(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    if (has_snapshot) {
        g_autofree char *policy = make_policy("none", "");
        g_string_append_printf(
            out, "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n", policy);
    }
    g_string_append_printf(out, "<style>%s</style>\n%s", web_style, web_body);
    if (has_snapshot)
        g_string_append(out, "<script type=\"application/json\" id=\"snapshot\">");
}

void web_append_json(GString *out, const json_t *value)
{
    json_dump_callback(value, append_inert, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

void web_append_page_end(GString *out, bool has_snapshot)
{
    if (has_snapshot)
        g_string_append(out, "</script>\n");
    g_string_append_printf(out, "<script>%s</script>\n<script type=\"module\">%s</script>\n",
                           web_library, web_script);
}

void web_append_page(GString *out, const json_t *snapshot)
{
    web_append_page_start(out, snapshot != nullptr);
    if (snapshot)
        web_append_json(out, snapshot);
    web_append_page_end(out, snapshot != nullptr);
}
