// The result of insert is dropped, so the root of the tree stays NULL.
#include <stdio.h>

struct tree {
    int key;
    struct tree *left, *right;
};

static struct tree *insert(struct tree *root, struct tree *leaf) {
    if (root == NULL)
        root = leaf;
    else if (leaf->key < root->key)
        root->left = insert(root->left, leaf);
    else
        root->right = insert(root->right, leaf);
    return root;
}

int main(void) {
    struct tree leaves[] = {{5, NULL, NULL}, {2, NULL, NULL}, {8, NULL, NULL}}, *root = NULL;
    for (int i = 0; i < 3; i++)
#ifdef FIXED
        root = insert(root, &leaves[i]);
#else
        insert(root, &leaves[i]);
#endif
    printf("the root holds %d\n", root->key); // fault: null-pointer
    return 0;
}
