#include "heap/ranking.h"

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

void ranking_sort(struct ranking *ranking)
{
    if (ranking->best.count)
        qsort(ranking->best.items, ranking->best.count, sizeof(struct ranked), compare_ranked);
    if (ranking->limit && ranking->best.count > ranking->limit) {
        ranking->best.count = ranking->limit;
        ranking->full = true;
        ranking->floor = ranking->best.items[ranking->limit - 1].score;
        ranking->floor_item = ranking->best.items[ranking->limit - 1].item;
    }
}

void ranking_offer(struct ranking *ranking, uint32_t item, uint64_t score)
{
    if (score < ranking->floor ||
        (score == ranking->floor && item > ranking->floor_item && ranking->full))
        return;
    VECTOR_PUSH(&ranking->best, (struct ranked){score, item});
    if (ranking->limit && ranking->best.count > ranking->limit * 2)
        ranking_sort(ranking);
}

void ranking_free(struct ranking *ranking)
{
    free(ranking->best.items);
    *ranking = (struct ranking){0};
}
