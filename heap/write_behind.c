#include "heap/write_behind.h"

/* Reusing so much of the page cache is cheaper than taking gigabytes of it, above all in a virtual
 * machine. */
#define CACHED_BYTES ((size_t)64 << 20)

static void take_turn(sem_t *turn)
{
    while (sem_wait(turn) != 0)
        continue; /* a signal came */
}

static void write_pieces(void *context)
{
    struct write_behind *writer = context;
    size_t cached_bytes = 0;
    for (take_turn(&writer->filled); writer->piece.size; take_turn(&writer->filled)) {
        cached_bytes += writer->piece.size;
        outfile_drain(writer->file, &writer->piece, &writer->error);
        if (cached_bytes >= CACHED_BYTES) {
            outfile_release_cache(writer->file);
            cached_bytes = 0;
        }
        sem_post(&writer->emptied);
    }
}

void write_behind_start(struct write_behind *writer, struct outfile *file)
{
    *writer = (struct write_behind){.file = file};
    sem_init(&writer->filled, 0, 0);
    sem_init(&writer->emptied, 0, 1);
    thread_start(&writer->thread, "tabcap-write", write_pieces, writer);
}

bool write_behind_send(struct write_behind *writer, struct buffer *piece, struct error *err)
{
    take_turn(&writer->emptied);
    bool ok = error_forward(err, &writer->error);
    struct buffer empty = writer->piece;
    writer->piece = *piece;
    *piece = empty;
    sem_post(&writer->filled);
    return ok;
}

bool write_behind_end(struct write_behind *writer, struct error *err)
{
    take_turn(&writer->emptied);
    sem_post(&writer->filled);
    thread_join(&writer->thread);
    sem_destroy(&writer->filled);
    sem_destroy(&writer->emptied);
    buffer_free(&writer->piece);
    return error_forward(err, &writer->error);
}
