/* Builds the links to the page, which the server prints at start-up and gives at /api/join. */
#pragma once

#include "server/net/listener.h"
#include "server/runtime/access.h"
#include "server/runtime/services.h"

const char *links_scheme(const Config *config);
/* Appends the page's address, which ends in a slash, and returns whether other machines can use it.
 * The first choice is the `public_url` setting. The second is `page_url`, the URL of a page that a
 * client has open (or ""), unless that is a loopback URL and the server listens more widely. The
 * last is the listener's address, or the machine's LAN address if it listens on all. */
bool links_add_page(Buffer *out, const Config *config, const Listener *listener,
                    const char *page_url);
/* Appends the URL fragment that passes `token` to the page, unless the token is empty. */
void links_add_token(Buffer *out, const Token *token);
