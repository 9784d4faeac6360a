#include "formats/callgrind/lines.h"

struct line_quota {
    size_t account;
    uint32_t location;
    uint64_t cost;
    uint64_t left; /* to be dealt */
};

/* The lines of a function's own cost, or of a call. */
struct line_account {
    size_t first; /* in `quotas` */
    size_t count;
    size_t open; /* the lines from this one on have nothing left */
    double cost;
};

static size_t account_of(const struct callgrind_lines *lines, uint32_t function, uint32_t call)
{
    return call == NO_ID ? function : lines->function_count + call;
}

static int by_account(const void *left, const void *right)
{
    const struct line_quota *a = left;
    const struct line_quota *b = right;
    if (a->account != b->account)
        return COMPARE(a->account, b->account);
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->location, b->location);
}

void callgrind_lines_init(struct callgrind_lines *lines, const struct callgrind_graph *graph,
                          const struct callgrind_event *event, uint64_t least)
{
    *lines = (struct callgrind_lines){
        .accounts = allocate(graph->functions.count + graph->calls.count, sizeof *lines->accounts),
        .function_count = graph->functions.count,
        .least = least,
    };
    for (uint32_t i = 0; i < graph->sites.count; i++) {
        struct callgrind_site site = graph->sites.items[i];
        uint64_t cost = cost_at(&event->at_site, i);
        if (cost)
            ARRAY_PUSH(lines->quotas,
                       (struct line_quota){account_of(lines, site.function, site.call),
                                           site.location, cost, cost});
    }
    ARRAY_SORT(lines->quotas, by_account);
    for (size_t i = lines->quotas.count; i-- > 0;) {
        struct line_account *account = &lines->accounts[lines->quotas.items[i].account];
        account->first = i;
        account->open = ++account->count;
        account->cost += (double)lines->quotas.items[i].cost;
    }
}

void callgrind_lines_free(struct callgrind_lines *lines)
{
    ARRAY_FREE(lines->quotas);
    free(lines->accounts);
    ARRAY_FREE(lines->shares);
}

static uint32_t heaviest_of(const struct callgrind_lines *lines, const struct line_account *account)
{
    return account->count ? lines->quotas.items[account->first].location : NO_LOCATION;
}

uint32_t callgrind_lines_heaviest(const struct callgrind_lines *lines, uint32_t call)
{
    return heaviest_of(lines, &lines->accounts[account_of(lines, NO_ID, call)]);
}

static uint64_t give(struct callgrind_lines *lines, struct line_quota *quota, uint64_t cost)
{
    quota->left -= MIN(cost, quota->left);
    if (cost)
        ARRAY_PUSH(lines->shares, (struct callgrind_share){quota->location, cost});
    return cost;
}

/* Gives the shares that are large enough, and returns the rest. */
static uint64_t deal_in_proportion(struct callgrind_lines *lines,
                                   const struct line_account *account, uint64_t cost, bool exact)
{
    uint64_t rest = cost;
    for (size_t i = 0; i < account->count; i++) {
        struct line_quota *quota = &lines->quotas.items[account->first + i];
        double due = (double)cost * (double)quota->cost / account->cost;
        uint64_t share = due < (double)rest ? (uint64_t)due : rest;
        if (share < lines->least)
            break;
        rest -= give(lines, quota, exact ? MIN(share, quota->left) : share);
    }
    return rest;
}

void callgrind_lines_deal(struct callgrind_lines *lines, uint32_t function, uint32_t call,
                          uint64_t cost)
{
    struct line_account *account = &lines->accounts[account_of(lines, function, call)];
    lines->shares.count = 0;
    uint64_t rest = deal_in_proportion(lines, account, cost, call == NO_ID);

    /* The rest fills up the lightest lines. Each share of a call becomes a stack, so none is tiny.
     */
    uint64_t grain = call == NO_ID ? 1 : lines->least;
    while (account->open && (rest >= grain || lines->shares.count == 0)) {
        struct line_quota *quota = &lines->quotas.items[account->first + account->open - 1];
        if (quota->left)
            rest -= give(lines, quota, MIN(rest, MAX(quota->left, grain)));
        account->open -= quota->left == 0;
    }
    if (lines->shares.count == 0)
        ARRAY_PUSH(lines->shares, (struct callgrind_share){heaviest_of(lines, account), 0});
    lines->shares.items[0].cost += rest;
}
