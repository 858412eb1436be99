/* Opens a journal safely: makes its files, locks its folder, and checks it before any write. */
#pragma once

#include "journal/database.h"

/* Opens the journal in `folder`, or in memory if that is NULL. Refuses a folder that another server
 * is using, and a journal that has a newer format, has lost commits or is damaged in what all
 * tables share. An existing journal is not written to until journal_accept(). */
Journal *journal_open(const char *folder, Error *error);
/* Fails if `folder` or the journal in it is not writable, or if the journal's header is wrong. It
 * takes no lock and writes nothing. */
bool journal_check(const char *folder, Error *error);
/* Whether the commit count was missing, so that the journal may lack its latest commits. If so,
 * journal_accept() gives every table a new history id, and the caller must list the tables
 * again. */
bool journal_may_be_behind(const Journal *journal);
/* Makes the journal ready for writing, once the caller has found its contents usable. */
bool journal_accept(Journal *journal, Error *error);
/* Accepts NULL. */
void journal_close(Journal *journal);
