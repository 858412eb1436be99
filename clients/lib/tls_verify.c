#include "lib/tls_verify.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <unistd.h>

static void explain(const TlsVerifier *verifier, int fault) {
    const char *reason = X509_verify_cert_error_string(fault);
    if (fault == X509_V_ERR_HOSTNAME_MISMATCH || fault == X509_V_ERR_IP_ADDRESS_MISMATCH) {
        error_set(verifier->refusal, ERROR_UNAVAILABLE, "the server's certificate is not for %s",
                  verifier->host);
    } else if (fault == X509_V_ERR_CERT_HAS_EXPIRED || fault == X509_V_ERR_CERT_NOT_YET_VALID) {
        error_set(verifier->refusal, ERROR_UNAVAILABLE, "the server's %s", reason);
    } else {
        error_set(verifier->refusal, ERROR_UNAVAILABLE,
                  "the server's certificate is not trusted (%s); --ca-file says whom to trust",
                  reason);
    }
}

static int keep_result(int verified, X509_STORE_CTX *chain) {
    (void)chain;
    return verified;
}

/* The whole check is made here, so that it does not depend on the library that connects. */
static int verify(X509_STORE_CTX *chain, void *user) {
    const TlsVerifier *verifier = user;
    const char *host = verifier->host;
    X509_VERIFY_PARAM *parameters = X509_STORE_CTX_get0_param(chain);
    X509_VERIFY_PARAM_set_hostflags(parameters, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    X509_VERIFY_PARAM_set_flags(parameters, X509_V_FLAG_PARTIAL_CHAIN);
    bool named = X509_VERIFY_PARAM_set1_ip_asc(parameters, host) == 1 ||
                 X509_VERIFY_PARAM_set1_host(parameters, host, 0) == 1;
    X509_STORE_CTX_set_verify_cb(chain, keep_result);
    if (named && X509_verify_cert(chain) == 1) return 1;
    explain(verifier, X509_STORE_CTX_get_error(chain));
    return 0;
}

static X509_STORE *load_certificates(const char *path, Error *error) {
    if (path && access(path, R_OK) != 0) {
        error_invalid(error, "", "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    X509_STORE *store = X509_STORE_new();
    if (store && (path ? X509_STORE_load_file(store, path) : X509_STORE_set_default_paths(store)))
        return store;
    error_invalid(error, "", "%s holds no certificates in PEM form", path ? path : "the system");
    ERR_clear_error();
    X509_STORE_free(store);
    return NULL;
}

bool tls_verify_setup(TlsVerifier *verifier, SSL_CTX *context, Error *error) {
    X509_STORE *store = load_certificates(verifier->ca_file, error);
    if (!store) return false;
    SSL_CTX_set_cert_store(context, store);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, verify, verifier);
    return true;
}

bool tls_check_ca_file(const char *path, Error *error) {
    X509_STORE *store = load_certificates(path, error);
    bool ok = store != NULL;
    X509_STORE_free(store);
    return ok;
}
