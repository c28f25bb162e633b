static int total = 100;

int *add(int n)
{
    total += n;
    return &total;
}
