package com.example.visits;

public class PageView {
    public String path;
    public String referrer;
    public int millisOnPage;
}
