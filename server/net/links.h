/* The links that lead people to the page. */
#pragma once

#include "server/net/listener.h"
#include "server/runtime/access.h"
#include "server/runtime/services.h"

const char *links_scheme(const Config *config);
/* Adds the page's address, which ends in a slash: `public_url`; else `reached`, the URL of a page
 * that a client has open (or ""), unless that is loopback; else the LAN address. Returns whether
 * other machines can use it. */
bool links_add_page(Buffer *out, const Config *config, const Listener *listener,
                    const char *page_url);
/* Adds the fragment that hands a page `token`, unless that is empty. */
void links_add_token(Buffer *out, const Token *token);
