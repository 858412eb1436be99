/* What an impact does on cloth: one impulse at the point of contact, with a normal part from the
 * restitution and a tangential part against the slip there.
 *
 * A ball that its spin presses against another, or against a cushion, would bounce ever faster
 * without end. So things that are pressed together part at no less than a small fixed speed, paid
 * for out of their own energy. They then chatter about a micron apart, and the impulses add up to
 * the force of the contact. That counts as a safeguard. */
#pragma once

#include "laws/cloth_motion.h"

/* The result has the same bits whichever ball is given first. */
Impact cloth_hit_pair(Cloth *cloth, Disk *disks, uint32_t a, uint32_t b, double t, const Box *box);
/* `fixture` is a CLOTH_CUSHION or a CLOTH_POINT. */
Impact cloth_hit_cushion(Cloth *cloth, Disk *disks, uint32_t id, uint32_t fixture, double t,
                         const Box *box);
