/* A build's compile_commands.json. libclang's reader refuses a key that it does not know, and
 * garbles nvcc's options when it lends one file's to another. */
#ifndef TOOLS_FLAGS_DATABASE_H
#define TOOLS_FLAGS_DATABASE_H

#include "source/flags/words.h"

typedef struct compilation {
    char *path; /* absolute, as the compiler was given it */
    char *file; /* the same without symbolic links, to look it up by */
    char *directory;
    words command;
} compilation;

/* All zero is a build of nothing. */
typedef struct database {
    compilation *entries; /* in order of their files */
    size_t count;
} database;

/* `build` is the file or its folder, or NULL for none. Gives up if it cannot be read. */
database database_read(const char *build);
void database_free(database *build);

/* The first of the entries for a file, which follow each other. NULL if there is none. */
const compilation *database_find(const database *build, const char *path);

/* The flags with which to read a file: those of its entry, and then those that the user typed. */
words flags_of_entry(const compilation *entry, char *const *typed);

/* The same for any file. One that has no entry, such as a header, borrows from the most alike. */
words flags_of_file(const database *build, const char *path, char *const *typed);

#endif
