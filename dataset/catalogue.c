#include "dataset/catalogue.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "dataset/document.h"

static const char built_in_yaml[] = {
#embed "catalogue.yaml"
};

static struct {
    GPtrArray *products;
    GHashTable *by_name, *by_driver_name; /* normalised */
} catalogue;

typedef struct {
    const char *file;
    yaml_document_t document;
    GHashTable *names, *driver_names; /* that this file has given */
} Reader;

enum { KEY_NAME, KEY_KIND, KEY_DRIVER_NAMES, KEY_SOURCE, KEY_FIGURES };
enum { KEYS = KEY_FIGURES + 6 };
static const char *const keys[KEYS + 1] = {
    "name",       "kind", "driver_names", "source", "gflops_f64",
    "gflops_f32", "gbs",  "tdp_watts",    "price",  "dies",
};

/* Drivers differ in case, spacing, trade marks and whether they say NVIDIA. A name pasted from a
 * datasheet may have non-breaking spaces and hyphens. */
static char *normalise(const char *name)
{
    g_autoptr(GString) lower = g_string_ascii_down(g_string_new(name));
    static const char *const blanks[] = {"(r)", "(tm)", "\u00ae", "\u2122", "\u00a0", "\u2011"};
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++)
        g_string_replace(lower, blanks[i], " ", 0);
    g_auto(GStrv) words = g_strsplit_set(lower->str, " \t\r\n-_", -1);
    GString *normal = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (**word && (normal->len || !g_str_equal(*word, "nvidia")))
            g_string_append_printf(normal, normal->len ? " %s" : "%s", *word);
    }
    return g_string_free(normal, FALSE);
}

static Product *look_up(GHashTable *table, const char *name)
{
    g_autofree char *normal = normalise(name);
    return g_hash_table_lookup(table, normal);
}

G_GNUC_PRINTF(4, 5)
static bool fail_at(const Reader *reader, const yaml_node_t *node, GError **error,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return dataset_fail(error, DATASET_INVALID, "%s:%zu: %s", reader->file,
                        node->start_mark.line + 1, text);
}

/* Empty for a list or a mapping. */
static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Sets each of `values` to that of the key with the same index, if the mapping has it. */
static bool read_keys(Reader *reader, const yaml_node_t *node, const char *const *known,
                      yaml_node_t **values, GError **error)
{
    g_autofree char *list = g_strjoinv(", ", (char **)known);
    if (node->type != YAML_MAPPING_NODE)
        return fail_at(reader, node, error, "expected 'key: value' pairs, with the keys %s", list);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reader->document, pair->key);
        size_t i = 0;
        while (known[i] && g_ascii_strcasecmp(known[i], text_of(key)))
            i++;
        if (!known[i])
            return fail_at(reader, key, error, "%s: is not one of %s", text_of(key), list);
        if (values[i])
            return fail_at(reader, key, error, "%s: given twice", known[i]);
        values[i] = yaml_document_get_node(&reader->document, pair->value);
    }
    return true;
}

static bool read_figures(const Reader *reader, yaml_node_t **values, Product *product,
                         GError **error)
{
    static const char *const unknown[] = {"null", "~", "unknown", NULL};
    double *figures[] = {&product->gflops_f64, &product->gflops_f32, &product->gbs,
                         &product->tdp_watts,  &product->price,      &product->dies};
    for (size_t key = KEY_FIGURES; key < KEYS; key++) {
        if (!values[key])
            continue;
        g_autofree char *text = g_ascii_strdown(text_of(values[key]), -1);
        double *figure = figures[key - KEY_FIGURES];
        char *end;
        *figure = g_ascii_strtod(text, &end);
        if (figure == &product->dies && (*end || *figure < 1 || fmod(*figure, 1) != 0))
            return fail_at(reader, values[key], error, "dies: expected a whole number from 1");
        if (g_strv_contains(unknown, text))
            *figure = NAN;
        else if (*end || !(*figure >= 1e-3 && *figure <= 1e12))
            return fail_at(reader, values[key], error,
                           "%s: expected null, or a number from 0.001 to 1e12 with no unit or "
                           "commas",
                           keys[key]);
    }
    return true;
}

static bool add_driver_name(Reader *reader, const yaml_node_t *node, Product *product,
                            GError **error)
{
    g_autofree char *normal = normalise(text_of(node));
    const Product *other = g_hash_table_lookup(reader->driver_names, normal);
    if (!*normal)
        return fail_at(reader, node, error, "driver_names: expected a name, or a list of names");
    if (strstr(normal, " mig "))
        return fail_at(reader, node, error, "%s: a MIG slice has no peak", text_of(node));
    if (other && other != product)
        return fail_at(reader, node, error, "%s: is already a name of %s", text_of(node),
                       other->name);
    g_hash_table_insert(reader->driver_names, g_strdup(normal), product);
    g_hash_table_insert(catalogue.by_driver_name, g_strdup(normal), product);
    return true;
}

static bool add_driver_names(Reader *reader, const yaml_node_t *node, Product *product,
                             GError **error)
{
    if (node->type != YAML_SEQUENCE_NODE)
        return add_driver_name(reader, node, product, error);
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        if (!add_driver_name(reader, yaml_document_get_node(&reader->document, *item), product,
                             error))
            return false;
    }
    return true;
}

static Product *add_product(const char *name)
{
    Product *product = g_new(Product, 1);
    *product = (Product){g_strdup(name), NULL, false, NAN, NAN, NAN, NAN, NAN, .dies = 1};
    g_ptr_array_add(catalogue.products, product);
    g_hash_table_insert(catalogue.by_name, normalise(name), product);
    return product;
}

static void add_source(Product *product, const char *source)
{
    g_autofree char *before = product->source;
    product->source = before ? g_strconcat(source, ", over ", before, NULL) : g_strdup(source);
}

static Product *find_by_any_name(const char *name)
{
    Product *product = look_up(catalogue.by_name, name);
    return product ? product : look_up(catalogue.by_driver_name, name);
}

/* An entry that names a known product changes only the fields that it gives. */
static bool read_product(Reader *reader, const yaml_node_t *node, GError **error)
{
    yaml_node_t *values[KEYS] = {0};
    if (!read_keys(reader, node, keys, values, error))
        return false;
    const char *name = values[KEY_NAME] ? text_of(values[KEY_NAME]) : "";
    const char *kind = values[KEY_KIND] ? text_of(values[KEY_KIND]) : NULL;
    if (!*name)
        return fail_at(reader, node, error, "a device needs a name");
    Product *product = find_by_any_name(name);
    if (!product && !kind)
        return fail_at(reader, node, error, "%s: is not yet in the catalogue, so it needs a kind",
                       name);
    if (kind && g_ascii_strcasecmp(kind, "gpu") && g_ascii_strcasecmp(kind, "cpu"))
        return fail_at(reader, values[KEY_KIND], error, "kind: expected gpu or cpu");
    if (!product) {
        product = add_product(name);
        values[KEY_DRIVER_NAMES] = values[values[KEY_DRIVER_NAMES] ? KEY_DRIVER_NAMES : KEY_NAME];
    }
    if (!g_hash_table_add(reader->names, product))
        return fail_at(reader, node, error, "%s: given twice", product->name);
    if (kind)
        product->is_gpu = !g_ascii_strcasecmp(kind, "gpu");
    add_source(product, values[KEY_SOURCE] ? text_of(values[KEY_SOURCE]) : reader->file);
    return read_figures(reader, values, product, error) &&
           (!values[KEY_DRIVER_NAMES] ||
            add_driver_names(reader, values[KEY_DRIVER_NAMES], product, error));
}

static bool read_products(Reader *reader, GError **error)
{
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    yaml_node_t *list = NULL;
    if (!read_keys(reader, root, (const char *const[]){"devices", NULL}, &list, error))
        return false;
    if (!list || list->type != YAML_SEQUENCE_NODE)
        return fail_at(reader, root, error, "devices: expected a list");
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        if (!read_product(reader, yaml_document_get_node(&reader->document, *item), error))
            return false;
    }
    return true;
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool read_text(const char *file, const char *text, size_t length, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL), driver_names = names_new();
    Reader reader = {file, .names = names, .driver_names = driver_names};
    if (!document_load(&reader.document, file, text, length, error))
        return false;
    bool sound = read_products(&reader, error);
    yaml_document_delete(&reader.document);
    return sound;
}

static void start(void)
{
    static gsize started;
    if (!g_once_init_enter(&started))
        return;
    catalogue.products = g_ptr_array_new();
    catalogue.by_name = names_new();
    catalogue.by_driver_name = names_new();
    g_autoptr(GError) error = NULL;
    if (!read_text("catalogue.yaml", built_in_yaml, sizeof built_in_yaml, &error))
        g_error("%s", error->message);
    g_once_init_leave(&started, 1);
}

bool catalogue_extend(const char *path, GError **error)
{
    path = path ? path : g_getenv("OFFBENCH_CATALOGUE");
    if (!path || !*path)
        return true;
    start();
    g_autofree char *shown = g_filename_display_name(path);
    g_autoptr(GString) text = g_string_sized_new(DOCUMENT_MOST_BYTES + 1);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text->str, 1, DOCUMENT_MOST_BYTES + 1, file) : 0;
    int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (fault)
        return dataset_fail(error, DATASET_INVALID, "cannot read the catalogue %s: %s", shown,
                            g_strerror(fault));
    return read_text(shown, text->str, length, error);
}

const Product *catalogue_find(const char *device)
{
    start();
    if (!device)
        return nullptr;
    /* An entry for a CPU's brand covers each family and model that has no entry of its own. */
    const Product *product = look_up(catalogue.by_driver_name, device);
    const char *suffix = strstr(device, " (family ");
    if (product || !suffix)
        return product;
    g_autofree char *brand = g_strndup(device, (gsize)(suffix - device));
    return look_up(catalogue.by_driver_name, brand);
}

const Product *catalogue_choose(const char *name)
{
    start();
    return find_by_any_name(name);
}

const Product *catalogue_at(size_t index)
{
    start();
    return index < catalogue.products->len ? catalogue.products->pdata[index] : NULL;
}

double product_gflops(const Product *product, const char *precision)
{
    if (!g_strcmp0(precision, "f64"))
        return product->gflops_f64;
    return g_strcmp0(precision, "f32") ? NAN : product->gflops_f32;
}
