int sum(int count) {
    if (count <= 0) goto done; // error here
    int values[count];
    values[0] = count;
done:
    return values[0];
}
