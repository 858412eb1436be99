/* Deciding whether a TLS server is the one that an address names. */
#pragma once

#include <openssl/types.h>

#include "lib/address.h"

typedef struct {
    const Address *address;
    Error *refusal; /* Filled with the reason when a certificate is turned down. */
} TlsVerifier;

/* Makes `context` accept only a certificate for the address's host that its `ca_file`, or else the
 * system, vouches for. `trust` must outlive `context`. */
bool tls_verify_setup(TlsVerifier *verifier, SSL_CTX *context, Error *error);

/* Fails unless the file holds certificates. */
bool tls_check_ca_file(const char *path, Error *error);
