/* A checkpoint file, and its name, through everything that `tallymark report` does with them. */
#include "report/checkpoint.h"
#include "report/recover.h"
#include "tests/check.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/tmp/tallymark-fuzz-XXXXXX";

static void remove_folder(void) { rmdir(folder); }

static void write_file(char path[PATH_MAX], struct tmk_checkpoint_name name, const void *header,
                       size_t header_size, const uint8_t *rest, size_t rest_size)
{
    CHECK(tmk_checkpoint_path(path, folder, &name));
    FILE *file = fopen(path, "w");
    CHECK(file);
    fwrite(header, 1, header_size, file);
    fwrite(rest, 1, rest_size, file);
    CHECK(!fclose(file));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    if (!nowhere)
        CHECK((nowhere = fopen("/dev/null", "w")) && mkdtemp(folder) && !atexit(remove_folder));

    char text[NAME_MAX] = "", raw[PATH_MAX], mended[PATH_MAX], error[TMK_ERROR_SIZE] = "";
    struct tmk_checkpoint_name name;
    memcpy(text, data, size < sizeof text ? size : sizeof text - 1);
    if (tmk_checkpoint_parse_name(text, &name))
        CHECK(tmk_checkpoint_path(raw, "", &name) && !strcmp(raw + 1, text));

    /* Two nodes: the input as it is, and with its length mended so that the payload is reached. */
    struct tmk_checkpoint_header header = {};
    size_t header_size = size < sizeof header ? size : sizeof header;
    memcpy(&header, data, header_size);
    header.payload_size = size - header_size;
    name = (struct tmk_checkpoint_name){.job = header.job, .ranks = 1};
    write_file(raw, name, data, 0, data, size);
    name.first_rank = 1;
    write_file(mended, name, &header, sizeof header, data + header_size, size - header_size);

    struct tmk_profile *profile = tmk_profile_open(folder, error);
    CHECK(profile || *error);
    if (profile)
        tmk_profile_print(profile, nowhere);
    tmk_profile_free(profile);
    unlink(raw);
    unlink(mended);
    return 0;
}
