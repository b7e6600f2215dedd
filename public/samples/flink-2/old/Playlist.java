package com.example.music;

import java.util.List;

public class Playlist {
    public String title;
    public List<String> trackIds;
    public int plays;
}
