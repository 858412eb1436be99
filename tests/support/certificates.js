// Certificates that last as long as a test.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratch } from './programs.js';

/** A certificate and its key: an authority's own, or one for `names` that `issuer` signs. */
export function certify(t, names, issuer) {
  const folder = scratch(t);
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const common = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  const subject = issuer
    ? [
        '-subj',
        '/CN=server',
        '-addext',
        `subjectAltName=${names}`,
        '-CA',
        issuer.cert,
        '-CAkey',
        issuer.key,
      ]
    : ['-subj', '/CN=authority'];
  execFileSync('openssl', [...common, ...subject, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key, flags: ['--tls-cert', cert, '--tls-key', key] };
}
