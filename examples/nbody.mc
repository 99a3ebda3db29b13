/* Gravity among 24 bodies, by the leapfrog method. Each pair costs a square root and a division,
 * whose long latencies leave room for everything else, if the scheduler can find it. */
#include <math.h>
#include <stdio.h>

enum { BODIES = 24, STEPS = 500 };

/* Added to each squared distance, so that a close pass stays gentle. */
static const double softening = 0.05;

static struct body {
    double x, y, z, vx, vy, vz, mass;
} bodies[BODIES];

static void kick(double time) {
    for (struct body *a = bodies; a < bodies + BODIES; a++)
        for (struct body *b = a + 1; b < bodies + BODIES; b++) {
            double dx = b->x - a->x, dy = b->y - a->y, dz = b->z - a->z;
            double squared = dx * dx + dy * dy + dz * dz + softening;
            double strength = time / (squared * sqrt(squared));
            double on_a = strength * b->mass, on_b = strength * a->mass;
            a->vx += dx * on_a, a->vy += dy * on_a, a->vz += dz * on_a;
            b->vx -= dx * on_b, b->vy -= dy * on_b, b->vz -= dz * on_b;
        }
}

static void drift(double time) {
    for (struct body *body = bodies; body < bodies + BODIES; body++) {
        body->x += body->vx * time;
        body->y += body->vy * time;
        body->z += body->vz * time;
    }
}

static double energy(void) {
    double total = 0;
    for (const struct body *a = bodies; a < bodies + BODIES; a++) {
        total += a->mass * (a->vx * a->vx + a->vy * a->vy + a->vz * a->vz) / 2;
        for (const struct body *b = bodies; b < a; b++) {
            double distance_squared = (a->x - b->x) * (a->x - b->x) +
                                      (a->y - b->y) * (a->y - b->y) + (a->z - b->z) * (a->z - b->z);
            total -= a->mass * b->mass / sqrt(distance_squared + softening);
        }
    }
    return total;
}

int main(void) {
    /* A star, and planets in nearly circular orbits. */
    bodies[0].mass = 10;
    for (int i = 1; i < BODIES; i++) {
        double radius = 1 + 0.25 * i, speed = sqrt(10 / radius), c = cos(2.4 * i), s = sin(2.4 * i);
        bodies[i] = (struct body){radius * c, radius * s, 0.1 * (i % 3 - 1), -speed * s, speed * c,
                                  0,          0.01};
    }
    printf("energy before %.7f\n", energy());
    for (int step = 0; step < STEPS; step++) {
        drift(0.005);
        kick(0.01);
        drift(0.005);
    }
    printf("energy after  %.7f\n", energy());
    printf("planet 1 is at %.5f %.5f %.5f\n", bodies[1].x, bodies[1].y, bodies[1].z);
    return 0;
}
