int freePath(void), freeShape(void);

int main(void)
{
    return freePath() + freeShape();
}
