/* Verifies a server's TLS certificate, in the same way for libcurl and libwebsockets. */
#pragma once

#include <openssl/types.h>

#include "lib/address.h"

typedef struct {
    const Address *address;
    Error *refusal; /* Receives the reason when a certificate is rejected. */
} TlsVerifier;

/* Makes `context` accept only a certificate that is for the address's host and is trusted by its
 * `ca_file`, or by the system if there is no such file. `verifier` must outlive `context`. */
bool tls_verify_setup(TlsVerifier *verifier, SSL_CTX *context, Error *error);

/* Fails unless the file holds certificates. */
bool tls_check_ca_file(const char *path, Error *error);
