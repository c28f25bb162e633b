int text_open(void), text_sort(void);

int main(void)
{
    return text_open() + text_sort();
}
