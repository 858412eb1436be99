/* Verifies a server's TLS certificate, in the same way for libcurl and libwebsockets. */
#pragma once

#include <openssl/types.h>

#include "base/error.h"

typedef struct {
    const char *host;
    const char *ca_file; /* The certificates to trust, or NULL for the system's. */
    Error *refusal;      /* Receives the reason when a certificate is rejected. */
} TlsVerifier;

/* Makes `context` accept only a trusted certificate for the host. `verifier` must outlive it. */
bool tls_verify_setup(TlsVerifier *verifier, SSL_CTX *context, Error *error);

/* Fails unless the file holds certificates. */
bool tls_check_ca_file(const char *path, Error *error);
