// Turns what was asked for, on the command line and in a suite, into the matrix that will run.
#pragma once

#include "bench/cli/matrix.h"
#include "bench/cli/suite.h"

typedef struct {
    GStrv benchmarks;
    char *suite;
    Settings *settings;
} Order;

// Makes its settings, and adds the options that fill them and `suite`. This sets the main group.
void order_add_options(GOptionContext *context, Order *order);
void order_clear(Order *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

typedef struct {
    Suite *suite;
    Settings *settings; // the order's over the suite's top level
    GPtrArray *workers;
    Matrix *matrix;
} Agenda;

Agenda *agenda_make(const Order *order, GError **error);
void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)
