/* A ray tracer with shadows and reflections. Vectors are passed and returned by value, so its speed
 * depends on inlining small functions and keeping struct fields in registers. */
#include <math.h>
#include <stddef.h>
#include <stdio.h>

enum { WIDTH = 64, HEIGHT = 24, SAMPLES = 3, BOUNCES = 3 };

typedef struct {
    double x, y, z;
} vector;

/* The first sphere is the ground. */
static const struct sphere {
    vector centre;
    double radius, brightness, reflectance;
} scene[] = {
    {{0, -101, 5}, 100, 0.5, 0.2},
    {{0, 0.1, 5}, 1.1, 0.9, 0.3},
    {{-2.2, -0.2, 4.6}, 0.8, 1.0, 0.1},
    {{1.9, -0.4, 4}, 0.6, 0.7, 0.5},
};

static vector add(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vector subtract(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vector scale(vector a, double factor) {
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vector unit(vector a) { return scale(a, 1 / sqrt(dot(a, a))); }

/* The nearest sphere along a ray, or null. */
static const struct sphere *intersect(vector origin, vector direction, double *distance) {
    const struct sphere *nearest = NULL;
    *distance = 1e30;
    for (size_t i = 0; i < sizeof scene / sizeof *scene; i++) {
        vector to_centre = subtract(scene[i].centre, origin);
        double along = dot(to_centre, direction);
        double chord =
            scene[i].radius * scene[i].radius - dot(to_centre, to_centre) + along * along;
        if (chord < 0) continue;
        double entry = along - sqrt(chord);
        if (entry > 1e-6 && entry < *distance) {
            *distance = entry;
            nearest = &scene[i];
        }
    }
    return nearest;
}

static double trace(vector origin, vector direction, int bounces) {
    const vector light = {-0.48, 0.64, -0.6};
    double distance;
    const struct sphere *sphere = intersect(origin, direction, &distance);
    if (!sphere) return 0;

    vector point = add(origin, scale(direction, distance));
    vector normal = scale(subtract(point, sphere->centre), 1 / sphere->radius);
    double lit = dot(normal, light);
    if (lit < 0 || intersect(point, light, &distance)) lit = 0;
    double shade = sphere->brightness * (0.15 + 0.85 * lit);
    if (bounces == 0) return shade;
    vector mirrored = subtract(direction, scale(normal, 2 * dot(direction, normal)));
    return shade + sphere->reflectance * trace(point, mirrored, bounces - 1);
}

static double pixel(int column, int row) {
    double sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        for (int j = 0; j < SAMPLES; j++) {
            double x = column + (i + 0.5) / SAMPLES - WIDTH / 2,
                   y = HEIGHT / 2 - row - (j + 0.5) / SAMPLES;
            /* A character is twice as tall as it is wide. */
            sum += trace((vector){0, 0, 0}, unit((vector){x, 2 * y, 0.7 * WIDTH}), BOUNCES);
        }
    return sum / (SAMPLES * SAMPLES);
}

int main(void) {
    for (int row = 4; row < HEIGHT; row++) {
        char line[WIDTH + 1] = "";
        for (int column = 0; column < WIDTH; column++) {
            int level = pixel(column, row) * 9.7 + 0.31;
            line[column] = " .:-=+*#%@"[level < 9 ? level : 9];
        }
        printf("|%s|\n", line);
    }
    return 0;
}
