#include "capture/evidence/file_bytes.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#define PIECE_BYTES (64 * 1024)

bool file_read_pieces(const char *path, piece_reader *read, void *context, struct error *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file)
        return error_errno(err, ERROR_SYSTEM, errno, "cannot read %s", path);
    char piece[PIECE_BYTES];
    bool ok = true;
    while (ok && !feof(file)) {
        size_t size = fread(piece, 1, sizeof piece, file);
        ok = ferror(file) ? error_errno(err, ERROR_SYSTEM, errno, "cannot read %s", path)
                          : size == 0 || read(context, piece, size, err);
    }
    if (file != stdin)
        fclose(file);
    return ok;
}

static bool write_piece(void *out, const void *bytes, size_t size, struct error *err)
{
    return outfile_write(out, bytes, size, err);
}

bool file_copy(const char *path, struct outfile *out, struct error *err)
{
    return file_read_pieces(path, write_piece, out, err);
}

struct hashing {
    EVP_MD_CTX *state;
    int64_t size_bytes;
};

static bool hash_piece(void *context, const void *bytes, size_t size, struct error *err)
{
    struct hashing *hashing = context;
    hashing->size_bytes += (int64_t)size;
    return EVP_DigestUpdate(hashing->state, bytes, size) ||
           error_set(err, ERROR_SYSTEM, "SHA-256 failed");
}

bool file_digest(const char *path, struct file_digest *digest, struct error *err)
{
    struct hashing hashing = {EVP_MD_CTX_new()};
    unsigned char hash[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    bool ok = hashing.state && EVP_DigestInit(hashing.state, EVP_sha256()) &&
              file_read_pieces(path, hash_piece, &hashing, err) &&
              EVP_DigestFinal(hashing.state, hash, &size);
    EVP_MD_CTX_free(hashing.state);
    *digest = (struct file_digest){hashing.size_bytes};
    for (size_t i = 0; i < size; i++)
        snprintf(digest->sha256 + 2 * i, 3, "%02x", hash[i]);
    return ok || error_set(err, ERROR_SYSTEM, "SHA-256 failed");
}
