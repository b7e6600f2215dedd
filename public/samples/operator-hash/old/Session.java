package com.example.clicks;

public class Session {
    public long startedAt;
    public int pageViews;
    public String landingPage;
}
