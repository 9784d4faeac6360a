/*
 * Parses JSON as it arrives. A reader lists the fields that it wants, and is called with the values
 * there, which have been checked. Other keys, and keys that are null, are passed over.
 */
#ifndef NCFLAME_FORMATS_JSON_PARSER_H
#define NCFLAME_FORMATS_JSON_PARSER_H

#include "formats/context.h"

#define JSON_MOST_FIELDS 32
#define JSON_LARGEST_INDEX (NO_ID - 1)

/* Of the time that a load takes, about so much goes to parsing. */
#define JSON_PARSING_SHARE 0.8

/* The share of a load that is done, when the text is parsed and so many items are added. */
static inline double json_share(size_t added, size_t all)
{
    return JSON_PARSING_SHARE + (1 - JSON_PARSING_SHARE) * share_of((double)added, (double)all);
}

enum json_type {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_NUMBER,
    JSON_INDEX, /* a whole number from 0 to JSON_LARGEST_INDEX */
};

#define JSON_IN(field) (1U << (field))

/* A field is known by its index in the schema. The first is the whole text. */
struct json_field {
    enum json_type type;
    uint32_t within; /* JSON_IN() of each object or array that may hold it */
    const char *key; /* in those objects; NULL if it is only in arrays */
};

struct json_value {
    struct span text;
    double number;
};

struct json_schema {
    const char *title; /* of the format, for messages */
    const struct json_field *fields;
    unsigned field_count;

    /* These fail by setting the cause in the context's error. */
    bool (*enter)(void *reader, unsigned field);
    bool (*take)(void *reader, unsigned field, const struct json_value *value);
    bool (*leave)(void *reader, unsigned field);
};

/* Starts as all zeros, with the first three set. */
struct json_parser {
    const struct json_schema *schema;
    struct reader_context *context;
    void *reader;
    struct json_state *state;
};

#ifdef HAVE_YAJL

/* Errors name the format and the byte. */
bool json_feed(struct json_parser *parser, struct span bytes);

/* Fails unless the text was whole. */
bool json_finish(struct json_parser *parser);

void json_free(struct json_parser *parser);

#else

static inline bool json_finish(struct json_parser *parser)
{
    return FAIL(&parser->context->error,
                "this build cannot read a %s; install libyajl-dev and build ncflame again",
                parser->schema->title);
}

static inline bool json_feed(struct json_parser *parser, struct span bytes)
{
    (void)bytes;
    return json_finish(parser);
}

static inline void json_free(struct json_parser *parser)
{
    (void)parser;
}

#endif

#endif
