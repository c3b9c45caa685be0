package apedesk;

import java.util.Objects;
import org.omegat.core.Core;
import org.omegat.core.data.EntryKey;
import org.omegat.core.data.IProject;
import org.omegat.core.data.ProjectProperties;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.events.IEntryEventListener;
import org.omegat.core.events.IProjectEventListener;

/** In OmegaT, to leave a segment or to save confirms it. All of this runs on the window's thread. */
final class Confirmations implements IEntryEventListener, IProjectEventListener {
    private IProject project; // OmegaT has let go of it by the time that it tells of closing
    private SourceTextEntry entry;
    private String known; // its translation when it was entered or last sent

    @Override
    public void onNewFile(String name) {}

    @Override
    public void onEntryActivated(SourceTextEntry next) {
        noteChange();
        project = Core.getProject();
        entry = project.isProjectLoaded() ? next : null;
        known = translation();
    }

    @Override
    public void onProjectChanged(PROJECT_CHANGE_TYPE change) {
        if (change == PROJECT_CHANGE_TYPE.SAVE || change == PROJECT_CHANGE_TYPE.COMPILE) {
            noteChange();
        } else if (change == PROJECT_CHANGE_TYPE.CLOSE) {
            noteChange();
            entry = null;
            Translator.RAW.clear();
            Translator.CORRECTED.clear();
        }
    }

    private String translation() {
        return entry == null ? null : project.getTranslationInfo(entry).translation;
    }

    private void noteChange() {
        String text = translation();
        if (text == null || text.trim().isEmpty() || Objects.equals(text, known)) {
            return;
        }
        known = text;
        EntryKey key = entry.getKey();
        String source = entry.getSrcText();
        ProjectProperties about = project.getProjectProperties();
        String document = about.getProjectName() + "/" + key.file;
        Plugin.OUTBOX.add(Server.about(about, "source", source, "mt", Translator.RAW.get(source), "pe", text,
                "document", document, "unit", Objects.toString(key.id, "")));
    }
}
