#include "tui/scene.h"

void scene_init(struct scene *scene, const struct profile *profile, const struct query *query,
                const struct presentation *show)
{
    *scene = (struct scene){.profile = profile, .query = *query, .show = *show, .function = NO_ID};
    answer_init(&scene->answer);
}

void scene_drop_answer(struct scene *scene)
{
    search_free(&scene->search.matches);
    change_tour_clear(&scene->changes);
    answer_drop(&scene->answer);
}

void scene_free(struct scene *scene)
{
    scene_drop_answer(scene);
    answer_free(&scene->answer);
    buffer_free(&scene->message.text);
    arena_free(&scene->texts);
}

bool scene_run_query(struct scene *scene, struct progress *progress)
{
    struct answer *answer = &scene->answer;
    if (!answer_run(answer, scene->profile, &scene->query, scene->show.colors, progress))
        return false;
    if ((answer->analysis.comparison &&
         !change_tour_find(&scene->changes, &answer->analysis, progress, &answer->error)) ||
        !progress_report(progress, 0.99, &answer->error)) {
        scene_drop_answer(scene);
        return false;
    }
    return true;
}

void scene_search(struct scene *scene)
{
    live_search_run(&scene->search, scene->answer.ready ? &scene->answer.analysis : NULL,
                    scene->show.search);
}

const char *scene_keep(struct scene *scene, struct span text)
{
    return arena_copy(&scene->texts, text).data;
}

const char *scene_keep_path(struct scene *scene, const char *path)
{
    const char *home = span_starts(span_of(path), "~/") ? getenv("HOME") : NULL;
    struct buffer full = {0};
    buffer_printf(&full, "%s%s", home ? home : "", home ? path + 1 : path);
    const char *kept = scene_keep(scene, buffer_span(&full));
    buffer_free(&full);
    return kept;
}
