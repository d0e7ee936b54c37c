/* The native method OpenMpTeams.similarity. It uses neither JNI argument, so it needs no jni.h. */
double Java_com_shop_ranking_OpenMpTeams_similarity(void *env, void *type, int features)
{
    (void)env;
    (void)type;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < features; i++)
        sum += 1.0 / (i + 1);
    return sum;
}
