#include "kernels.h"

#include <math.h>
#include <stddef.h>

#define APART [[gnu::noinline]]

APART static void triad(double *restrict a, const double *b, const double *c, long n)
{
    for (long i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

static double triad_in_l1(const struct data *data)
{
    for (int round = 0; round < 400; round++)
        triad(data->a, data->b, data->c, 1000 * data->one);
    return data->a[0];
}

static double triad_in_memory(const struct data *data)
{
    triad(data->a, data->b, data->c, ELEMENTS * data->one);
    return data->a[0];
}

static double stencil(const struct data *data)
{
    int n = 48 * data->one;
    double (*restrict to)[n][n] = (void *)data->a;
    const double (*from)[n][n] = (void *)data->b;
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                to[i][j][k] = 0.4 * from[i][j][k] +
                              0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                     from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1]);
    return to[1][1][1];
}

static double dense_product(const struct data *data)
{
    int n = 96 * data->one;
    double *restrict a = data->a;
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                a[i * n + j] += data->b[i * n + k] * data->c[k * n + j];
    return a[0];
}

static double sparse_product(const struct data *data)
{
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int k = data->row_starts[row]; k < data->row_starts[row + 1]; k++)
            sum += data->b[k] * data->c[data->indices[k]];
        data->a[row] = sum;
    }
    return data->a[0];
}

static double reduction(const struct data *data)
{
    double sum = 0;
    for (int i = 0; i < 100000 * data->one; i++)
        sum += data->b[i] * data->c[i];
    return sum;
}

static double n_body(const struct data *data)
{
    int n = 200 * data->one;
    const double (*place)[3] = (void *)data->b;
    for (int i = 0; i < n; i++) {
        double x = 0, y = 0, z = 0;
        for (int j = 0; j < n; j++) {
            double dx = place[j][0] - place[i][0], dy = place[j][1] - place[i][1];
            double dz = place[j][2] - place[i][2], square = dx * dx + dy * dy + dz * dz + 1e-9;
            double pull = data->c[j] / (square * sqrt(square));
            x += pull * dx, y += pull * dy, z += pull * dz;
        }
        data->a[3 * i] = x, data->a[3 * i + 1] = y, data->a[3 * i + 2] = z;
    }
    return data->a[0];
}

static double short_loops(const struct data *data)
{
    int n = 3 * data->one;
    for (int cell = 0; cell < 4000; cell++) {
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int j = 0; j < n; j++)
                sum += data->b[(cell * n + i) * n + j] * data->c[cell * n + j];
            data->a[cell * n + i] = sum;
        }
    }
    return data->a[0];
}

static double limiter(const struct data *data)
{
    const double *u = data->b;
    for (int i = 1; i < 500000 * data->one; i++) {
        double left = u[i] - u[i - 1], right = u[i + 1] - u[i];
        if (left * right <= 0)
            data->a[i] = 0;
        else if (fabs(left) < fabs(right))
            data->a[i] = left * data->c[i];
        else
            data->a[i] = 2 * left * right / (left + right);
    }
    return data->a[1];
}

/* Its branches are predictable, so nothing hides the added instructions. */
static double boundaries(const struct data *data)
{
    int n = 120 * data->one;
    for (int i = 0; i < n * n; i++) {
        if (i % 8 == 0)
            data->a[i] = 0;
        else if (i < n || data->b[i] > 2)
            data->a[i] = data->c[i] * data->c[i + 1];
        else if (i & 1)
            data->a[i] = data->b[i] - data->b[i - n];
        else
            data->a[i] += 0.5 * data->b[i];
    }
    return data->a[1];
}

static double shell_sort(const struct data *data)
{
    int n = 3000 * data->one, *keys = data->scratch;
    for (int i = 0; i < n; i++)
        keys[i] = data->indices[i] ^ i;
    for (int gap = n / 3; gap > 0; gap /= 2) {
        for (int i = gap; i < n; i++) {
            int key = keys[i], j = i;
            for (; j >= gap && keys[j - gap] > key; j -= gap)
                keys[j] = keys[j - gap];
            keys[j] = key;
        }
    }
    return keys[0];
}

static double interpreter(const struct data *data)
{
    double x = 1, y = 0;
    for (int i = 0; i < 30000 * data->one; i++) {
        switch (data->indices[i] % 6) {
        case 0:
            x += data->b[i];
            break;
        case 1:
            x *= data->c[i];
            break;
        case 2:
            y -= x;
            break;
        case 3:
            y = y * 0.5 + 1;
            break;
        case 4:
            data->a[i] = y;
            break;
        default:
            x = data->b[i] - 2;
        }
    }
    return x + y;
}

static double exponentials(const struct data *data)
{
    for (int i = 0; i < 20000 * data->one; i++)
        data->a[i] = data->c[i] * exp(-data->b[i]);
    return data->a[0];
}

/* As if from another file. */
[[gnu::weak, gnu::visibility("hidden")]] double pressure(double density, double energy);
double pressure(double density, double energy)
{
    return 0.4 * (energy - 0.5 * density * density) / (1 + density);
}

static double small_calls(const struct data *data)
{
    for (int i = 0; i < 20000 * data->one; i++)
        data->a[i] = pressure(data->b[i], data->c[i]);
    return data->a[0];
}

const struct kernel kernels[] = {{"triad in L1", triad_in_l1},
                                 {"triad in memory", triad_in_memory},
                                 {"stencil", stencil},
                                 {"dense product", dense_product},
                                 {"sparse product", sparse_product},
                                 {"reduction", reduction},
                                 {"n-body", n_body},
                                 {"short inner loops", short_loops},
                                 {"branchy: limiter", limiter},
                                 {"branchy: boundaries", boundaries},
                                 {"branchy: sort", shell_sort},
                                 {"branchy: switch", interpreter},
                                 {"calls of exp", exponentials},
                                 {"calls of a small function", small_calls},
                                 {nullptr, nullptr}};
