/* What the rest of a file shows about a declaration. The file is searched once for each kind of
 * clue, when it is first asked for, so a long file costs no more for each question. */
#ifndef TOOLS_LINT_EVIDENCE_H
#define TOOLS_LINT_EVIDENCE_H

#include "source/lint/rule.h"

/* The declaration that the cursor says something about, or else the null cursor. */
typedef CXCursor clue(CXCursor cursor);

/* The first cursor outside system headers that is such a clue to it, or the null cursor. */
CXCursor first_clue(subject *file, clue *kind, CXCursor declaration);

bool has_clue(subject *file, clue *kind, CXCursor declaration);

/* Walks the file, and then the instances of its templates. */
void visit_file(subject *file, CXCursorVisitor visitor, CXClientData data);

/* As unit_mentions, but the text is searched only once. The word must be a string literal. */
bool file_mentions(subject *file, const char *word);

/* Whether OpenACC or OpenMP may run some of its host code on a device, which clang does not show.
 */
bool has_offload_pragmas(subject *file);

#endif
