/* Built as a library, plain or instrumented. */
double work(long n);
double apply(double (*function)(long), long n);

/* More than the loader keeps in reserve for libraries that come late. */
_Thread_local double scratch[100000];

/* 2n operations. */
double work(long n)
{
    double sum = scratch[n % 9];
    for (long i = 0; i < n; i++)
        sum = sum * 0.3 + 1;
    return scratch[n % 9] = sum;
}

double apply(double (*function)(long), long n)
{
    work(n);
    return function(n);
}
