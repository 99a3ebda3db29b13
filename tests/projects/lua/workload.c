/* Runs workload.lua. */
#include "lauxlib.h"
#include "lualib.h"

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    int failed = luaL_dofile(state, "workload.lua");
    if (failed) fprintf(stderr, "%s\n", lua_tostring(state, -1));
    lua_close(state);
    return failed;
}
