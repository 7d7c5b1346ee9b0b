#include "common/command.h"
#include "source/flags/database.h"
#include "source/lint/jobs.h"
#include "source/lint/paths.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct plan {
    const selection *wanted;
    database build;
    jobs list;
    json_t *planned; /* a key for each job */
} plan;

static void add_job(plan *work, const char *path, words flags)
{
    char *key = NULL, *tidy = tidy_path(path);
    size_t size = 0;
    FILE *text = must(open_memstream(&key, &size));
    fputs(tidy, text);
    for (size_t i = 0; i < flags.count; i++)
        fprintf(text, "\n%s", flags.items[i]);
    fclose(text);
    if (json_object_get(work->planned, must(key))) {
        words_free(&flags);
    } else {
        json_object_set_new_nocheck(work->planned, key, json_null());
        work->list.items = grow_array(work->list.items, work->list.count, sizeof(job));
        work->list.items[work->list.count++] = (job){must(strdup(path)), flags};
    }
    free(tidy);
    free(key);
}

static void add_file(plan *work, const char *path)
{
    if (is_excluded(path, work->wanted->excluded))
        return;
    const compilation *first = database_find(&work->build, path);
    const compilation *end = first ? work->build.entries + work->build.count : NULL;
    for (const compilation *each = first; each != end && !strcmp(each->file, first->file); each++)
        add_job(work, path, flags_of_entry(each, work->wanted->flags));
    if (!first)
        add_job(work, path, flags_of_file(&work->build, path, work->wanted->flags));
}

/* Headers are checked through the files that include them. A build may have Fortran too. */
static bool is_source(const char *path)
{
    return fnmatch("*.@(c|cc|cpp|cxx|c++|cu|cl)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* With a build, only what it compiles; OpenCL kernels are never in one. */
static bool is_built(const plan *work, const char *path)
{
    return !work->wanted->build || database_find(&work->build, path) ||
           fnmatch("*.cl", path, FNM_CASEFOLD) == 0;
}

static bool is_passed_over(const plan *work, const FTSENT *folder)
{
    return folder->fts_level > 0 &&
           (folder->fts_name[0] == '.' || strcmp(folder->fts_name, "CMakeFiles") == 0 ||
            is_excluded(folder->fts_path, work->wanted->excluded));
}

static void add_folder(plan *work, char *path)
{
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        give_up("cannot read %s: %s", path, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_passed_over(work, entry))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR)
            give_up("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
                 is_source(entry->fts_name) && is_built(work, entry->fts_path))
            add_file(work, entry->fts_path);
    }
    fts_close(tree);
}

jobs jobs_plan(const selection *wanted)
{
    plan work = {wanted, database_read(wanted->build), {0}, must(json_object())};
    for (size_t i = 0; !*wanted->paths && i < work.build.count; i++) {
        const compilation *entry = &work.build.entries[i];
        if (is_source(entry->path) && !is_excluded(entry->path, wanted->excluded))
            add_job(&work, entry->path, flags_of_entry(entry, wanted->flags));
    }
    for (char *const *path = wanted->paths; *path; path++) {
        struct stat status;
        if (stat(*path, &status) == 0 && S_ISDIR(status.st_mode))
            add_folder(&work, *path);
        else
            add_file(&work, *path);
    }
    database_free(&work.build);
    json_decref(work.planned);
    if (!work.list.count)
        give_up("there is no C, C++, CUDA or OpenCL source file to lint%s%s",
                wanted->build ? " in the build" : "",
                wanted->excluded ? ", but for those excluded" : "");
    return work.list;
}

void jobs_free(jobs *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        words_free(&list->items[i].flags);
    }
    free(list->items);
}
